const byId = (id) => document.getElementById(id);

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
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

function hasEvent(gene, event) {
  return event === "any" ? gene.events.length > 0 : !event || gene.events.includes(event);
}

unpack(CATALOGUE).then((genes) => {
  let found = genes;
  let offset = 0;

  function show(from) {
    offset = from;
    const page = found.slice(offset, offset + PAGE_SIZE);
    const [first, last, total] = [offset + 1, offset + page.length, found.length].map((number) =>
      number.toLocaleString("en"),
    );
    // Cards were escaped when the page was made.
    byId("genes").innerHTML = page.map((gene) => gene.card).join("");
    byId("status").textContent = page.length
      ? `Genes ${first} to ${last} of ${total}.`
      : "No gene matches.";
    byId("previous").disabled = offset === 0;
    byId("next").disabled = offset + PAGE_SIZE >= found.length;
  }

  function search() {
    const event = byId("event").value;
    const matches = matcher(genes, byId("query").value.trim().toLowerCase());
    found = genes.filter((gene) => hasEvent(gene, event) && matches(gene));
    show(0);
  }

  function turn(pages) {
    show(offset + pages * PAGE_SIZE);
    byId("legend").scrollIntoView();
  }

  byId("query").addEventListener("input", search);
  byId("event").addEventListener("change", search);
  byId("previous").addEventListener("click", () => turn(-1));
  byId("next").addEventListener("click", () => turn(1));
  search();
  byId("controls").hidden = false;
});
