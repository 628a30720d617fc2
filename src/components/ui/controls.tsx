import clsx from 'clsx';
import { ChevronDown } from 'lucide-react';
import { createContext, use, useId, type ComponentProps, type ReactNode } from 'react';
import { useCommands } from '../../store/commands.ts';
import styles from './controls.module.css';

export interface Option<Value extends string> {
  value: Value;
  label: string;
  disabled?: boolean;
}

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly Option<Value>[];
  onChange: (value: Value) => void;
  /** The label is then for screen readers only. */
  hideLabel?: boolean;
}

/** Controls within it are listed in the command palette. */
export const InPalette = createContext(false);

function useOptionsInPalette<Value extends string>({ label, options, onChange }: ChoiceProps<Value>): void {
  const offered = use(InPalette) ? options.filter(({ disabled }) => !disabled) : [];
  useCommands(
    'Options',
    offered.map((option) => ({
      title: `${label}: ${option.label}`,
      isOption: true,
      run: () => onChange(option.value),
    })),
  );
}

export function Select<Value extends string>(props: ChoiceProps<Value>): ReactNode {
  const { label, value, options, onChange, hideLabel } = props;
  useOptionsInPalette(props);
  const id = useId();
  return (
    <span className={styles.field}>
      <label htmlFor={id} className={hideLabel ? 'visually-hidden' : undefined}>
        {label}
      </label>
      <span className={styles.select}>
        <select id={id} value={value} onChange={(event) => onChange(event.target.value as Value)}>
          {options.map((option) => (
            <option key={option.value} value={option.value} disabled={option.disabled}>
              {option.label}
            </option>
          ))}
        </select>
        <ChevronDown size={13} aria-hidden />
      </span>
    </span>
  );
}

/** A few choices, all in sight. Each has the role `radio`. */
export function Segmented<Value extends string>(props: ChoiceProps<Value>): ReactNode {
  const { label, value, options, onChange, hideLabel } = props;
  useOptionsInPalette(props);
  const name = useId();
  return (
    <span className={styles.field} role="radiogroup" aria-label={label}>
      {!hideLabel && <span aria-hidden>{label}</span>}
      <span className={styles.segments}>
        {options.map((option) => (
          <label key={option.value}>
            <input
              type="radio"
              name={name}
              checked={option.value === value}
              disabled={option.disabled}
              onChange={() => onChange(option.value)}
            />
            {option.label}
          </label>
        ))}
      </span>
    </span>
  );
}

export function Checkbox({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}): ReactNode {
  const options = [{ value: '', label: checked ? 'off' : 'on' }];
  useOptionsInPalette({ label, value: '', options, onChange: () => onChange(!checked) });
  return (
    <label className={styles.field}>
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}

export function TextField({ label, className, ...rest }: ComponentProps<'input'> & { label: string }): ReactNode {
  return (
    <input
      aria-label={label}
      placeholder={label}
      spellCheck={false}
      className={clsx(styles.input, className)}
      {...rest}
    />
  );
}

/** The bar at the top of every view. It wraps when it runs out of room. */
export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className={styles.toolbar}>
      <InPalette value>{children}</InPalette>
    </div>
  );
}

/** Pushes what follows it to the far end of a toolbar. */
export function Spacer(): ReactNode {
  return <span className={styles.spacer} />;
}
