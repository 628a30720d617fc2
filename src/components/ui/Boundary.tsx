import { Component, Suspense, type ReactNode } from 'react';
import { messageOf } from '../../model/errors.ts';
import { Button } from './Button.tsx';
import styles from './content.module.css';
import { Spinner } from './content.tsx';

interface BoundaryProps {
  /** "The timeline". */
  what: string;
  onFailure?: () => void;
  children: ReactNode;
}

/** Keeps a failure, or a wait for code, inside one part of the page. Give it a new `key` to start afresh. */
export class Boundary extends Component<BoundaryProps, { failure: string | null }> {
  override state: { failure: string | null } = { failure: null };

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) };
  }

  override componentDidCatch(): void {
    this.props.onFailure?.();
  }

  override render(): ReactNode {
    if (this.state.failure === null)
      return <Suspense fallback={<Spinner label="Loading" />}>{this.props.children}</Suspense>;
    return (
      <div className={styles.failure} role="alert">
        <strong>{this.props.what} could not be shown</strong>
        <p>{this.state.failure}</p>
        <Button onClick={() => this.setState({ failure: null })}>Try again</Button>
      </div>
    );
  }
}
