// The data that model.rs writes into the page.

/** A number to sort by, and its text. */
type Figure = [number, string];

interface Measure {
  evaluations: Figure;
  time: Figure;
  share: string;
  solver: Figure;
  breakEven: Figure;
  verdict: string;
  outcome: string;
  /** The evaluations in each of the check's bins. */
  counts: number[];
  percentiles: string | null;
}

interface Place {
  file: string;
  line: number;
}

interface Site extends Place {
  measure: Measure;
  grounds: string;
}

interface Check extends Place {
  id: string;
  function: string;
  kind: string;
  condition: string;
  measure: Measure;
  /** Heights on the axis that all checks share. */
  spread: number[];
  /** The upper edges of its own bins. */
  bins: string[];
  overhead: string;
  payoff: string;
  explanations: { text: string; invariants: string[] }[];
  advice: string | null;
  warnings: string[];
  sites: Site[];
}

interface SourceFile {
  path: string;
  lines: string[];
  /** The lines that the pruned build changes, by number. */
  rewritten: [number, string][];
}

interface Page {
  command: string;
  build: string;
  headline: string;
  details: string[];
  notes: string[];
  split: { key: string; name: string; ns: number; time: string; share: string }[];
  costliestLeft: string | null;
  horizon: number;
  horizonText: string;
  /** The names of 1 ns, 10 ns, 100 ns and so on. */
  decades: string[];
  extent: string;
  verdicts: { name: string; count: string }[];
  checks: Check[];
  files: SourceFile[];
}
