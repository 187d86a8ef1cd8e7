// jstat ships no types. These are the parts in use.
declare module 'jstat' {
  const jStat: {
    mean(values: number[]): number;
    stdev(values: number[], ofSample: boolean): number;
    studentt: { cdf(t: number, degreesOfFreedom: number): number; inv(p: number, degreesOfFreedom: number): number };
  };
  export default jStat;
}
