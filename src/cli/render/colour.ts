import * as colours from 'yoctocolors';

// The library heeds NO_COLOR and TERM, but would also colour output that is piped.
const paint = (colour: colours.Format) => (text: string) => (process.stdout.isTTY ? colour(text) : text);

export const bold = paint(colours.bold);
export const dim = paint(colours.dim);
export const green = paint(colours.green);
export const red = paint(colours.red);
export const yellow = paint(colours.yellow);
