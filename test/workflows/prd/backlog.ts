export const PRD = `# Calculator

## Requirements

- **R1** Numbers are parsed.
- **R2** They are subtracted.
- **R3** They are multiplied.
- **R4** The result is spoken aloud.
`;

export const piece = (id, more = {}) => ({
  id,
  title: `Add ${id}`,
  description: `Write src/${id}.js.`,
  criteria: [`${id} works`],
  dependsOn: [],
  covers: [],
  ...more,
});

/** With its last issue first. */
export const DIAMOND = [
  piece('cli', { dependsOn: ['sub', 'mul'] }),
  piece('parse', { covers: ['R1'] }),
  piece('sub', { dependsOn: ['parse'], covers: ['R2'] }),
  piece('mul', { dependsOn: ['parse'], covers: ['r3', 'R9'] }),
];
