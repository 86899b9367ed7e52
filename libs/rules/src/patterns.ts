/** Whether `name` fits one of the patterns, in which `*` stands for any run of characters. */
export const matchesPattern = (patterns: readonly string[], name: string): boolean =>
  patterns.some((pattern) => pattern === '*' || pattern === name || (pattern.includes('*') && fits(pattern, name)));

/** Taking each fixed part at its first place is always right, so nothing is tried twice. */
function fits(pattern: string, name: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop() ?? '';
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const part of middle) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.length - last.length >= position && name.endsWith(last);
}
