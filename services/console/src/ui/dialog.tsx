import { useMutation } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Failure } from './loaded';

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    // Without scrolling, so that what is to be confirmed is read from its start.
    dialog.current?.querySelector<HTMLElement>('input, textarea, select')?.focus({ preventScroll: true });
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} className={wide ? 'wide' : undefined} aria-labelledby={heading} onClose={onClose}>
      <header>
        <h2 id={heading}>{title}</h2>
        <button className="quiet icon" aria-label="Close" onClick={onClose}>
          <X />
        </button>
      </header>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  submit: string;
  danger?: boolean;
  disabled?: boolean;
  /** Given a reader of the form's fields, which gives undefined for a blank one. */
  onSubmit: (field: (name: string) => string | undefined) => Promise<unknown>;
}

export function fieldsOf(form: HTMLFormElement) {
  const data = new FormData(form);
  return (name: string) => {
    const value = data.get(name);
    return (typeof value === 'string' && value.trim()) || undefined;
  };
}

/** Closes once the gate has accepted the form. A refusal is shown, and what was typed is kept. */
export function FormDialog({ submit, danger, disabled, onSubmit, children, ...dialog }: FormDialogProps) {
  const sending = useMutation({ mutationFn: onSubmit });
  const blocked = disabled || sending.isPending;
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!blocked) sending.mutate(fieldsOf(event.currentTarget), { onSuccess: dialog.onClose });
        }}
        onKeyDown={(event) => {
          if (event.key === 'Enter' && (event.metaKey || event.ctrlKey)) event.currentTarget.requestSubmit();
        }}
      >
        <div className="dialog-body" tabIndex={0}>
          {children}
        </div>
        <footer>
          <Failure error={sending.error} />
          <button type="button" onClick={dialog.onClose}>
            Cancel
          </button>
          <button className={danger ? 'danger' : 'primary'} disabled={blocked}>
            {submit}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
