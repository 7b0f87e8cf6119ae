// Prints what Mermaid's own parser finds in each file named on standard input,
// in the terms of PlantUmlFacts.java. NODE_PATH must lead to mermaid and jsdom.

const fs = require('fs');
const {JSDOM} = require('jsdom');

function fact(...fields) {
  // The parser keeps entities in a private spelling.
  console.log(fields.map(field => String(field ?? '').replace(/[\t\r\n]/g, ' ')
      .replace(/ﬂ°°/g, '&#').replace(/ﬂ°/g, '&').replace(/¶ß/g, ';')).join('\t'));
}

function states(db) {
  const kinds = {
    stateStart: 'CIRCLE_START', stateEnd: 'CIRCLE_END', divider: 'CONCURRENT_STATE',
    note: 'NOTE', noteGroup: 'NOTE',
  };
  const {nodes, edges} = db.getData();
  for (const node of nodes) {
    const inner = node.shape === 'noteGroup' ? '' : node.parentId;
    fact('node', node.id, inner, kinds[node.shape] ?? 'STATE', node.id);
    for (const line of [node.label, node.description].flat())
      if (line && line !== node.id)
        fact('line', node.id, line);
  }
  for (const edge of edges)
    fact('link', edge.start, edge.end, edge.label, 'NONE', 'ARROW');
}

function sequence(db) {
  for (const [id, actor] of db.getActors())
    fact('node', id, '', 'PARTY', actor.description);
  const names = Object.fromEntries(Object.entries(db.LINETYPE).map(([k, v]) => [v, k]));
  for (const item of db.getMessages()) {
    const type = names[item.type];
    if (/^(NOTE|ACTIVE|RECT|AUTONUMBER|CENTRAL)/.test(type))
      continue;
    if (/_(START|END|ELSE|AND|OPTION)$/.test(type))
      fact('frame', type.match(/(START|END)$/)?.[0] ?? 'ELSE', type.split('_')[0]);
    else if (/REVERSE/.test(type))
      fact('message', item.to, item.from, item.message);
    else
      fact('message', item.from, item.to, item.message);
  }
}

function classes(db) {
  const heads = ['AGREGATION', 'EXTENDS', 'COMPOSITION', 'ARROW', 'LOLLIPOP'];
  for (const [id, node] of db.getClasses()) {
    fact('node', id, '', 'CLASS', node.label);
    for (const member of [...node.members, ...node.methods])
      fact('line', id, member.text);
  }
  for (const {id1, id2, relation} of db.getRelations())
    fact('link', id1, id2, '', heads[relation.type1] ?? 'NONE',
         heads[relation.type2] ?? 'NONE');
}

async function main() {
  globalThis.window = new JSDOM('').window;
  globalThis.document = window.document;
  const mermaid = (await import(require.resolve('mermaid'))).default;
  mermaid.initialize({startOnLoad: false, maxEdges: 1e6});
  const readers = {
    state: ['statechart', states], seque: ['scenario', sequence], class: ['ord', classes],
  };
  for (const path of fs.readFileSync(0, 'utf8').split('\n').filter(Boolean)) {
    let diagram;
    try {
      diagram = await mermaid.mermaidAPI.getDiagramFromText(fs.readFileSync(path, 'utf8'));
    } catch {
      fact('file', path, 'refused');
      continue;
    }
    const [kind, read] = readers[diagram.type.slice(0, 5)] ?? ['other'];
    fact('file', path, kind);
    read?.(diagram.db);
  }
}

main();
