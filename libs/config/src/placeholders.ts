export type Env = Readonly<Record<string, string | undefined>>;

/** `$${` stands for a literal `${`. */
const PLACEHOLDER = /\$\$\{|\$\{(?:([A-Za-z_]\w*)\})?/g;

export const hasPlaceholder = (text: string) => text.includes('${');

/** Replaces each `${NAME}` once: what a variable holds is never searched for more. */
export function fill(text: string, env: Env): { text: string; faults: string[] } {
  const faults: string[] = [];
  const filled = text.replace(PLACEHOLDER, (match, name?: string) => {
    if (match === '$${') return '${';
    if (name === undefined) {
      faults.push('has a "${" that is not a variable. Write ${NAME}, or $${ for the characters themselves.');
      return '';
    }
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (!value?.trim()) {
      const state = value === undefined ? 'not set' : 'empty';
      faults.push(`needs ${name}, which is ${state}. Set it in the environment, or in a .env file beside this one.`);
    }
    // A secret that was read from a file often keeps the file's last line break.
    return value?.replace(/\r?\n$/, '') ?? '';
  });
  return { text: filled, faults };
}
