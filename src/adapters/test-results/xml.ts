import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { z } from 'zod';

export interface XmlElement {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  text: string;
}

const Nodes = z.array(z.record(z.string(), z.unknown()));
const Attributes = z.record(z.string(), z.string()).default({});
const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  trimValues: false,
  cdataPropName: '#cdata',
  // The parser limits how many entities a document may hold, and a long report has more.
  processEntities: false,
});

function decoded(text: string): string {
  return text.replace(/&(?:([a-z]{2,4})|#(x[\da-fA-F]{1,5}|\d{1,6}));/g, (entity, name?: string, code?: string) =>
    name ? (ENTITIES[name] ?? entity) : String.fromCodePoint(Number(`0${code}`)),
  );
}

function textIn(nodes: z.infer<typeof Nodes>): string {
  const raw = (node?: Record<string, unknown>) => String(node?.['#text'] ?? '');
  return nodes.map((node) => (node['#cdata'] ? raw(Nodes.parse(node['#cdata'])[0]) : decoded(raw(node)))).join('');
}

function elementsIn(nodes: z.infer<typeof Nodes>): XmlElement[] {
  return nodes.flatMap((node) => {
    const tag = Object.keys(node).find((key) => !/^[:#?]/.test(key));
    if (!tag) return [];
    const content = Nodes.parse(node[tag]);
    const attributes = Object.entries(Attributes.parse(node[':@'])).map(([name, value]) => [name, decoded(value)]);
    return [{ tag, attributes: Object.fromEntries(attributes), children: elementsIn(content), text: textIn(content) }];
  });
}

/** The root element. Undefined for a text that is cut or is not XML, since a cut failure would read as a pass. */
export function parseXml(text: string): XmlElement | undefined {
  // This takes a BOM off too.
  const xml = text.trimStart();
  try {
    return XMLValidator.validate(xml) === true ? elementsIn(Nodes.parse(parser.parse(xml)))[0] : undefined;
  } catch {
    return undefined;
  }
}
