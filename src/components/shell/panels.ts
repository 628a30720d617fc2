import { create } from 'zustand';

export type DialogName = 'help' | 'palette' | 'share';

export const usePanels = create<{ inspector: boolean; dialog: DialogName | null }>(() => ({
  inspector: true,
  dialog: null,
}));

export function showDialog(dialog: DialogName | null): void {
  usePanels.setState({ dialog });
}

export function toggleInspector(): void {
  usePanels.setState(({ inspector }) => ({ inspector: !inspector }));
}
