import gzip

import pytest

# Model-written. Each page is three paragraphs, in English, German and sometimes French.
PAGES = {
    "ferry": (
        "The ferry to the island leaves the harbour every morning at seven.|Passengers with "
        "bicycles must buy their tickets the day before.|In winter the ship stays in port when the "
        "wind is too strong.",
        "Die Fähre zur Insel verlässt den Hafen jeden Morgen um sieben.|Fahrgäste mit Fahrrädern "
        "müssen ihre Karten am Tag vorher kaufen.|Im Winter bleibt das Schiff im Hafen, wenn der "
        "Wind zu stark ist.",
        "Le bateau pour l'île quitte le port chaque matin à sept heures.|Les passagers avec des "
        "vélos doivent acheter leurs billets la veille.|En hiver, le navire reste au port quand le "
        "vent est trop fort.",
    ),
    "museum": (
        "The museum shows paintings and old maps from five centuries.|Children and students do not "
        "pay anything on Sundays.|A guide explains the history of the collection twice a day.",
        "Das Museum zeigt Gemälde und alte Karten aus fünf Jahrhunderten.|Kinder und Studenten "
        "bezahlen sonntags nichts.|Ein Führer erklärt zweimal am Tag die Geschichte der Sammlung.",
        "Le musée présente des tableaux et des cartes anciennes de cinq siècles.|Les enfants et "
        "les étudiants ne paient rien le dimanche.|Un guide explique l'histoire de la collection "
        "deux fois par jour.",
    ),
    "market": (
        "Farmers sell fresh vegetables, cheese and eggs at the market.|The bread comes from a "
        "small bakery behind the church.|Please bring your own bags, because we want to avoid "
        "plastic waste.",
        "Bauern verkaufen auf dem Markt frisches Gemüse, Käse und Eier.|Das Brot kommt aus einer "
        "kleinen Bäckerei hinter der Kirche.|Bitte bringen Sie eigene Taschen mit, weil wir "
        "Plastikmüll vermeiden wollen.",
        "Les agriculteurs vendent des légumes frais, du fromage et des œufs au marché.|Le pain "
        "vient d'une petite boulangerie derrière l'église.|Apportez vos propres sacs, car nous "
        "voulons éviter les déchets en plastique.",
    ),
    "doctor": (
        "The hospital is open for emergencies all night.|A doctor visits elderly patients at home "
        "if they cannot walk.|You can get your medicine from the pharmacy next to the station.",
        "Das Krankenhaus ist für Notfälle die ganze Nacht geöffnet.|Ein Arzt besucht ältere "
        "Patienten zu Hause, wenn sie nicht gehen können.|Ihre Medikamente bekommen Sie in der "
        "Apotheke neben dem Bahnhof.",
    ),
    "forest": (
        "A narrow path leads through the forest up to the mountain.|Dogs must stay on the lead, "
        "since many birds build their nests here.|It is forbidden to light a fire under the trees.",
        "Ein schmaler Weg führt durch den Wald hinauf auf den Berg.|Hunde müssen an der Leine "
        "bleiben, da viele Vögel hier ihre Nester bauen.|Es ist verboten, unter den Bäumen ein "
        "Feuer zu machen.",
    ),
    "school": (
        "The new school has twelve classrooms and a large library.|The teachers invite all parents "
        "to a meeting in September.|Lessons in music and sport take place in the afternoon.",
        "Die neue Schule hat zwölf Klassenzimmer und eine große Bibliothek.|Die Lehrer laden alle "
        "Eltern zu einem Treffen im September ein.|Der Unterricht in Musik und Sport findet am "
        "Nachmittag statt.",
    ),
    "taxes": (
        "Every company must pay its taxes before the end of the year.|The council uses this money "
        "to repair roads and bridges.|If you have questions, write a letter to the mayor.",
        "Jede Firma muss ihre Steuern vor dem Ende des Jahres zahlen.|Der Rat verwendet dieses "
        "Geld, um Straßen und Brücken zu reparieren.|Wenn Sie Fragen haben, schreiben Sie einen "
        "Brief an den Bürgermeister.",
    ),
}
MENUS = {
    "en": ["Previous page", "Next page", "Back to the beginning"],
    "de": ["Vorherige Seite", "Nächste Seite", "Zurück zum Anfang"],
    "fr": ["Page précédente", "Page suivante", "Retour au début"],
}


class Town:
    """A small site in three languages."""

    names = tuple(PAGES)

    def paragraphs(self, name, code):
        return PAGES[name][list(MENUS).index(code)].split("|")

    def text(self, name, code):
        return "\n".join(self.paragraphs(name, code))

    def texts(self):
        for name, versions in PAGES.items():
            for code in list(MENUS)[: len(versions)]:
                yield name, code, self.text(name, code)

    def html(self, text, menu=None, head=""):
        lines = [*text.split("\n"), *MENUS.get(menu, ())]
        body = "".join(f"<p>{line}</p>" for line in lines)
        return f"<html><head><meta charset=utf-8>{head}</head><body>{body}</body></html>"

    def site(self, url="https://town.example/{code}/{name}.html"):
        return {
            url.format(code=code, name=name): self.html(text, code)
            for name, code, text in self.texts()
        }

    def warc(self, path, pages):
        """Pages are a URL and a body, and maybe a status."""
        with path.open("wb") as file:
            for url, body, *status in pages:
                head = f"HTTP/1.1 {(*status, 200)[0]} X\r\nContent-Type: text/html\r\n\r\n"
                block = (head + body).encode()
                start = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
                record = f"{start}Content-Length: {len(block)}\r\n\r\n".encode() + block
                file.write(gzip.compress(record + b"\r\n\r\n"))
        return path


@pytest.fixture(scope="session")
def town():
    return Town()
