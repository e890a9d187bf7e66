"""Words that decide whether a period ends a sentence. The lists are model-written.

They need not hold what the rules see for themselves: initials, forms such as `e.g.`, and whatever
is followed by a word in lower case. Words count in lower case and with a capital, but one that is
listed with a capital counts only so. The lists under "" serve every language.
"""

# A period after one never ends a sentence.
TITLES = {
    "": "Mr Mrs Ms Dr Dra Prof Mme Mlle Sra Srta vs cf Cf",
    "en": "Messrs Rev Hon Gen Col Capt Lt Sgt Maj Cpl Pvt Adm Cmdr Brig Gov Sen Rep Pres Fr Mt Ft "
    "Msgr Supt Insp v viz approx incl esp",
    "es": "Sr Sres Sras Dña Lic Ing Arq Gral Cnel Excmo Excma Ilmo Sto Sta Avda av Mons Fr ej EE",
    "pt": "Sr Srs Sras Profa Eng Exmo Exma Sto Sta Av Gen Pe ex",
    "ca": "Sr Srs Mn Av St Sta Excm ex",
    "gl": "Sr Sres Dna Avda",
    "fr": "MM Mmes Mgr Me Pr Ste av bd ex",
    "it": "sig sigg dott ssa avv ing arch geom rag on mons sen gen egr gent spett cfr es",
    "de": "Hr Hrn Fr Frl Dipl Ing St bzw vgl ca ggf evtl inkl exkl sog bspw zzgl bzgl insb gem lt "
    "ehem geb gest hl",
    "nl": "dhr mevr mw mr dr drs ir ing prof St bijv bv ca vgl zgn resp incl excl",
    "da": "hr fru frk dr prof Skt ca eks jf pga inkl ekskl hhv vedr evt",
    "no": "hr dr prof St ca eks jf pga inkl ekskl hhv evt",
    "sv": "hr dr prof ca ex jfr inkl exkl resp",
    "fi": "esim mm ks vrt prof toim ns n",
    "pl": "dr prof mgr inż hab ks św gen płk ul al pl im np tzw tj tzn por zob ok woj",
    "cs": "p pí dr prof doc Ing Mgr Bc MUDr JUDr PhDr RNDr sv např tzv tj tzn resp mj ul nám",
    "sk": "p dr prof doc Ing Mgr Bc MUDr JUDr PhDr RNDr sv napr tzv tj resp ul nám",
    "sl": "g ga dr prof mag sv npr tj oz ul",
    "hr": "g gđa dr prof mr sv npr tj tzv ul",
    "sr": "g dr prof sv npr tj tzv ul др проф св нпр тј тзв ул",
    "hu": "dr prof ifj id özv pl ill ún kb vö",
    "ro": "dl dna dr prof ing Sf str bd ex",
    "tr": "Doç Yrd Av Sn Op Uzm Alb Gen Hz bkz örn",
    "lt": "p dr prof doc šv pvz žr gerb",
    "lv": "dr prof sv piem sk",
    "et": "hr pr dr prof nt vt",
    "id": "Drs Ir Hj Bpk Sdr Jl Yth",
    "vi": "TS ThS GS PGS BS TP Tp",
    "ru": "проф акад доц тов св ул пер просп пл им см ср напр оз пос ген англ лат греч нем фр",
    "uk": "проф акад доц св вул пров просп пл ім див напр англ лат",
    "bg": "проф акад доц инж св ул бул пл гр вж напр",
    "kk": "проф акад",
    "el": "κ κα κκ Δρ Καθ Αγ βλ",
    "hi": "डॉ डा प्रो श्री पं स्व कु ए बी सी डी जी के एल एम एन पी आर एस टी वी जे एच",
    "mr": "डॉ प्रा श्री सौ कु पं ए बी सी डी जी के एल एम एन पी आर एस टी",
    "bn": "ডা ডঃ মো মোঃ",
    "gu": "ડૉ ડો શ્રી",
    "ta": "திரு திருமதி டாக்டர் எம் எஸ் கே ஆர் என் ஜி பி சி டி வி மு",
    "te": "డా శ్రీ",
    "th": "ดร นพ พญ ผศ รศ",
}

# A period after one ends a sentence only if a starter follows.
ABBREVIATIONS = {
    "": "al Inc Ltd Corp Co Jr St Bros",
    "en": "etc Sr Ave Blvd Rd Dept Univ Assn ed eds est ca ibid lit pron trans Ph",
    "es": "etc Ud Uds Vd Vds UU Cía ed aprox dpto",
    "pt": "Cia Ltda ed aprox",
    "fr": "etc Cie éd env apr",
    "it": "ecc ed",
    "de": "usw etc Str Mio Mrd Tsd Jh Jhd Chr Hrsg Aufl engl franz frz lat griech ital span dt "
    "allg eigtl urspr max min Min Std Sek Abk Bsp Fa Tel österr röm kath ev",
    "nl": "enz etc Chr",
    "ru": "др пр г гг вв тыс млн млрд руб коп обл ред изд",
    "uk": "ін р рр ст тис млн млрд грн обл",
}

# Abbreviations if a number or a word in lower case follows.
BEFORE_NUMBERS = {
    "": "no nos nr n p pp vol vols fig figs art arts cap chap ch sec sect eq tab ref op ca c tel "
    "par para ver rev max min jan feb apr jun jul aug sep sept oct nov dec Mar",
    "es": "núm pág págs ene abr ago dic apdo",
    "pt": "núm pág págs fev abr ago set out dez",
    "fr": "t janv févr avr juil déc",
    "it": "pag pagg",
    "de": "abs abb bd bde kap ziff anm rn s okt dez",
    "nl": "blz hfst afb",
    "da": "kl kr stk kap s okt",
    "no": "kl kr kap s okt",
    "sv": "kl kap s okt",
    "fi": "s v",
    "pl": "s str rys ust poz godz",
    "cs": "č s str obr odst čl",
    "sk": "č s str obr ods čl",
    "ro": "alin pag",
    "ru": "с стр рис табл гл ст п пп т д кв ок тел",
    "uk": "с стор рис табл п",
    "bg": "стр фиг чл ал",
}

# Words that have a capital only at the start of a sentence.
STARTERS = {
    "en": "The This That These Those There It Its He She They We You His Her Their Our In On At As "
    "An A I If When While After Before But And However Then For By With From Since Although What",
    "es": "El La Los Las Un Una Este Esta Estos Estas Esto En Es Se Su Sus Por Para Con Sin Pero "
    "Cuando Después Además También Si No Al Tras",
    "pt": "O A Os As Um Uma Este Esta Isso Em No Na Ele Ela Eles Por Para Com Mas Quando Depois",
    "fr": "Le La Les Un Une Ce Cette Ces Il Elle Ils Elles On Nous Vous  Je En Dans Pour Mais Si",
    "it": "Il Lo La Gli Le Un Una Questo Questa In Nel Nella Per Con Ma Quando Dopo Si Non",
    "de": "Der Die Das Den Dem Ein Eine Er Sie Es Wir Ich Man Dies Diese Dieser Im In Am Auf Bei "
    "Mit Nach Für Aber Und Doch Dann Danach Da Wenn Als Auch So Seit Dabei Hier",
    "nl": "De Het Een Dit Deze Dat Hij Zij Ze Wij We Ik Er In Op Na Maar Als Toen",
    "da": "Den Det De Der En Et Han Hun Vi Jeg Men Efter",
    "no": "Den Det De En Et Han Hun Vi Jeg Men Etter",
    "fi": "Hän Se Ne He Tämä Sen Kun Mutta",
    "hu": "A Az Ez Egy De Ha",
    "pl": "W Na To Po Jest Ale Od",
    "cs": "V Na To Po Je Ale Od",
    "tr": "Bu Bir Ancak Daha Ama",
    "ru": "В На Он Она Они Оно Это Этот Эта Мы Я Но Однако После При По Для Если Когда Его Также",
    "uk": "У В На Він Вона Вони Це Ми Але Після",
}

# Beginnings that carry a sentence on: conjunctions and prepositions after a space in Thai and Lao,
# and particles after a quotation in Japanese and Korean.
CONTINUERS = (
    "และ หรือ ซึ่ง เพื่อให้ ของ กับ ได้แก่ เช่น รวมทั้ง ตลอดจน คือ ว่า ๆ ฯ "
    "ແລະ ຫຼື ຫລື ເຊິ່ງ ຊຶ່ງ ຂອງ ກັບ ໆ と っ 라 고 며"
)

# Languages that write "3." for "third".
ORDINAL_PERIODS = "bs cs da de et eu fi fo hr hu is lb lv no pl sk sl sr tr hsb dsb"

# Languages that share another's lists.
SHARED_LISTS = {"nb": "no", "nn": "no", "bs": "hr", "ms": "id", "af": "nl", "be": "ru", "und": "en"}
