"use strict";
// Hides each item that lacks a word of the query, whatever the case and accents.
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const search = document.getElementById("search");
const items = [...document.querySelectorAll(".item")];
let texts;

function filter() {
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  texts ??= items.map((item) => fold(item.textContent));
  items.forEach((item, i) => (item.hidden = !words.every((word) => texts[i].includes(word))));
  const shown = items.filter((item) => !item.hidden).length;
  document.getElementById("found").value = words.length ? `${shown} of ${items.length}` : "";
}

search.addEventListener("input", filter);
// report.html?q=word opens with that search.
search.value = new URLSearchParams(location.search).get("q") ?? "";
if (search.value) filter();
