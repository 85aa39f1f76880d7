export function format(cents: number): string;
export function sum(amounts: number[]): number;
