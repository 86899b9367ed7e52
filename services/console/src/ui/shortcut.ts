import { useHotkeys } from 'react-hotkeys-hook';

/** A single-key shortcut, which rests while a dialog is open or a person types. */
export function useShortcut(key: string, run: () => void, enabled = true): void {
  useHotkeys(key, run, {
    enabled,
    useKey: true,
    preventDefault: true,
    enableOnFormTags: ['input'],
    ignoreEventWhen: ({ target }) =>
      document.querySelector('dialog[open]') !== null ||
      (target instanceof HTMLInputElement && target.type !== 'checkbox'),
  });
}
