export function formatCents(cents: number): string;
export function sum(amounts: number[]): number;
