const byId = (id) => document.getElementById(id);

async function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function matcher(genes, query) {
  const onSequence = (name) => (gene) => gene.seqid.toLowerCase() === name;
  if (genes.some(onSequence(query))) return onSequence(query);
  const [, name, first, last] = query.match(/^(.+):([\d,]+)(?:(?:-|\.\.)([\d,]+))?$/) ?? [];
  if (!genes.some(onSequence(name))) return (gene) => gene.names.toLowerCase().includes(query);
  const [start, end] = [first, last ?? first].map((digits) => Number(digits.replaceAll(",", "")));
  return (gene) => onSequence(name)(gene) && gene.end >= start && end >= gene.start;
}

function rangeTest(fieldset) {
  const [from, to] = [...fieldset.elements].map((input) => input.valueAsNumber);
  if (Number.isNaN(from) && Number.isNaN(to)) return [];
  const place = Number(fieldset.dataset.measure);
  // An empty box is NaN, which no value lies beyond.
  return (gene) => gene.measures[place].some((value) => !(value < from || value > to));
}

function traitTest({ value }) {
  return value ? (gene) => gene.traits.includes(value) : [];
}

async function cardsOf(numbers) {
  const pageOf = (number) => Math.floor(number / PAGE_SIZE);
  const needed = new Set(numbers.map(pageOf));
  const unpacked = [...needed].map(async (page) => [page, await unpack(PACKED_PAGES[page])]);
  const pages = new Map(await Promise.all(unpacked));
  return numbers.map((number) => pages.get(pageOf(number))[number % PAGE_SIZE]);
}

unpack(CATALOGUE).then((genes) => {
  const controls = byId("controls");
  let found = [];
  let offset = 0;
  let latest = null;

  async function show(from) {
    offset = from;
    byId("previous").disabled = offset === 0;
    byId("next").disabled = offset + PAGE_SIZE >= found.length;
    const request = (latest = cardsOf(found.slice(offset, offset + PAGE_SIZE)));
    const cards = await request;
    if (request !== latest) return;
    const [first, last, total] = [offset + 1, offset + cards.length, found.length].map((number) =>
      number.toLocaleString("en"),
    );
    // Cards were escaped when the page was made.
    byId("genes").innerHTML = cards.join("");
    byId("status").textContent = cards.length
      ? `Genes ${first} to ${last} of ${total}.`
      : "No gene matches.";
  }

  function search() {
    const tests = [
      ...[...controls.querySelectorAll("select")].flatMap(traitTest),
      ...[...controls.querySelectorAll("fieldset")].flatMap(rangeTest),
      matcher(genes, byId("query").value.trim().toLowerCase()),
    ];
    found = [...genes.keys()].filter((number) => tests.every((passes) => passes(genes[number])));
    show(0);
  }

  function turn(pages) {
    show(offset + pages * PAGE_SIZE);
    byId("legend").scrollIntoView();
  }

  controls.addEventListener("input", search);
  controls.addEventListener("reset", () => setTimeout(search)); // the boxes empty after the event
  controls.addEventListener("submit", (event) => event.preventDefault());
  byId("previous").addEventListener("click", () => turn(-1));
  byId("next").addEventListener("click", () => turn(1));
  search();
  controls.hidden = byId("buttons").hidden = false;
});
