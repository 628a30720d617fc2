import { create } from 'zustand';
import { persist } from 'zustand/middleware';

export type ThemeChoice = 'system' | 'light' | 'dark';

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

export const useAppearance = create<{ choice: ThemeChoice; systemIsDark: boolean }>()(
  persist(() => ({ choice: 'system' as ThemeChoice, systemIsDark: systemIsDark.matches }), {
    name: 'stepscope.theme',
    partialize: ({ choice }) => ({ choice }),
  }),
);
systemIsDark.addEventListener('change', ({ matches }) => useAppearance.setState({ systemIsDark: matches }));

export function useIsDark(): boolean {
  return useAppearance((state) => (state.choice === 'system' ? state.systemIsDark : state.choice === 'dark'));
}

export function prefersReducedMotion(): boolean {
  return matchMedia('(prefers-reduced-motion: reduce)').matches;
}
