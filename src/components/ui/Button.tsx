import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import styles from './controls.module.css';

export interface ButtonProps extends ComponentProps<'button'> {
  icon?: LucideIcon;
  variant?: 'plain' | 'primary' | 'quiet' | 'link';
  /** Makes it a toggle. */
  pressed?: boolean;
}

export function Button({
  icon: Icon,
  variant = 'plain',
  pressed,
  className,
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      aria-pressed={pressed}
      className={clsx(variant !== 'link' && styles.button, styles[variant], className)}
      {...rest}
    >
      {Icon && <Icon size={14} aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  className,
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <Button variant="quiet" aria-label={label} title={label} className={clsx(styles.iconOnly, className)} {...rest} />
  );
}
