import clsx from 'clsx';
import { Check, ChevronDown, X, type LucideIcon } from 'lucide-react';
import { DropdownMenu, Popover as RadixPopover, Tooltip } from 'radix-ui';
import { Fragment, useEffect, useRef, useState, type ReactElement, type ReactNode } from 'react';
import { Button, IconButton } from './Button.tsx';
import styles from './overlays.module.css';

function HintText({ children }: { children: ReactNode }): ReactNode {
  return (
    <Tooltip.Portal>
      <Tooltip.Content className={styles.hint} sideOffset={6} collisionPadding={8}>
        {children}
      </Tooltip.Content>
    </Tooltip.Portal>
  );
}

/** Shows `text` while its child is hovered or focused. */
export function Hint({ text, children }: { text: ReactNode; children: ReactElement }): ReactNode {
  return (
    <Tooltip.Root>
      <Tooltip.Trigger asChild>{children}</Tooltip.Trigger>
      <HintText>{text}</HintText>
    </Tooltip.Root>
  );
}

/** The name of a figure, with its definition on hover, focus or a tap. */
export function Term({ definition, children }: { definition: ReactNode; children: ReactNode }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <Tooltip.Root open={isOpen} onOpenChange={setOpen}>
      <Tooltip.Trigger
        type="button"
        className={styles.term}
        onClick={(event) => {
          // The tooltip would close on a click, and a touch screen has no other way to open it.
          event.preventDefault();
          setOpen(true);
        }}
      >
        {children}
      </Tooltip.Trigger>
      <HintText>{definition}</HintText>
    </Tooltip.Root>
  );
}

export interface MenuItem {
  label: string;
  run: () => void;
  checked?: boolean;
  disabled?: boolean;
  /** Draws a line above it. */
  startsGroup?: boolean;
}

interface TriggerProps {
  label: string;
  icon?: LucideIcon;
  /** In place of the usual button. */
  trigger?: ReactElement;
}

function triggerOf({ label, icon, trigger }: TriggerProps): ReactElement {
  return (
    trigger ?? (
      <Button icon={icon}>
        {label}
        <ChevronDown size={13} aria-hidden />
      </Button>
    )
  );
}

export function Menu({ items, ...trigger }: TriggerProps & { items: MenuItem[] }): ReactNode {
  const hasChecks = items.some(({ checked }) => checked !== undefined);
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{triggerOf(trigger)}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className={styles.menu} align="start" sideOffset={4} collisionPadding={8}>
          {items.map(({ label, run, checked, disabled, startsGroup }) => {
            const Item = checked === undefined ? DropdownMenu.Item : DropdownMenu.CheckboxItem;
            return (
              <Fragment key={label}>
                {startsGroup && <DropdownMenu.Separator className={styles.separator} />}
                <Item className={styles.item} onSelect={run} disabled={disabled} checked={checked}>
                  {hasChecks && <Check size={13} aria-hidden visibility={checked ? 'visible' : 'hidden'} />}
                  {label}
                </Item>
              </Fragment>
            );
          })}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

/** A small panel of controls under a button. */
export function Popover({ children, ...trigger }: TriggerProps & { children: ReactNode }): ReactNode {
  return (
    <RadixPopover.Root>
      <RadixPopover.Trigger asChild>{triggerOf(trigger)}</RadixPopover.Trigger>
      <RadixPopover.Portal>
        <RadixPopover.Content
          className={styles.popover}
          aria-label={trigger.label}
          align="start"
          sideOffset={4}
          collisionPadding={8}
        >
          {children}
        </RadixPopover.Content>
      </RadixPopover.Portal>
    </RadixPopover.Root>
  );
}

/** Modal for as long as it is mounted. */
export function Dialog({
  title,
  bare,
  wide,
  onClose,
  children,
}: {
  title: string;
  bare?: boolean;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    if (!ref.current?.open) ref.current?.showModal();
  }, []);
  return (
    <dialog
      ref={ref}
      className={clsx(styles.dialog, wide && styles.wide)}
      aria-label={title}
      closedby="any"
      onClose={onClose}
    >
      {!bare && (
        <header>
          <h2>{title}</h2>
          <IconButton icon={X} label="Close" onClick={() => ref.current?.close()} />
        </header>
      )}
      {children}
    </dialog>
  );
}
