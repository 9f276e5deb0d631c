// The part of pi 1.10's API that the extension uses. pi supplies both modules when it loads an extension, and
// installing them for their types would add 170 MB to a checkout.
declare module '@earendil-works/pi-tui' {
  export interface Component {
    render(width: number): string[];
    invalidate(): void;
    handleInput?(data: string): void;
  }
  export interface TUI {
    terminal: { rows: number };
    start(): void;
    stop(): void;
    requestRender(force?: boolean): void;
  }
  export const Text: new (text: string, paddingX: number, paddingY: number) => Component;
  export function matchesKey(data: string, key: string): boolean;
  export function truncateToWidth(text: string, width: number, ellipsis?: string, pad?: boolean): string;
  export function wrapTextWithAnsi(text: string, width: number): string[];
}

declare module '@earendil-works/pi-coding-agent' {
  import type { Component, TUI } from '@earendil-works/pi-tui';

  export interface Theme {
    fg(colour: 'accent' | 'dim', text: string): string;
  }
  export interface ExtensionContext {
    hasUI: boolean;
    sessionManager: { getSessionId(): string };
    ui: {
      confirm(title: string, message: string): Promise<boolean>;
      input(title: string): Promise<string | undefined>;
      notify(message: string, type: 'info' | 'warning' | 'error'): void;
      setStatus(key: string, text: string | undefined): void;
      custom<T>(factory: (tui: TUI, theme: Theme, keys: unknown, done: (result: T) => void) => Component): Promise<T>;
    };
  }
  export interface ToolDefinition<Parameters> {
    name: string;
    label: string;
    description: string;
    /** JSON Schema. pi checks a call against it. */
    parameters: object;
    execute(
      call: string,
      parameters: Parameters,
      signal: AbortSignal | undefined,
    ): Promise<{ content: { type: 'text'; text: string }[]; details: object }>;
  }
  export interface ExtensionAPI {
    exec(
      command: string,
      args: string[],
      options: { signal?: AbortSignal },
    ): Promise<{ stdout: string; stderr: string; code: number }>;
    getSettings(): { sessionHub?: { contextChars?: unknown } };
    registerCommand(
      name: string,
      command: { description: string; handler(args: string, context: ExtensionContext): Promise<void> },
    ): void;
    registerShortcut(
      key: string,
      shortcut: { description: string; handler(context: ExtensionContext): Promise<void> },
    ): void;
    registerTool<Parameters>(tool: ToolDefinition<Parameters>): void;
    registerMessageRenderer<Details>(
      customType: string,
      render: (message: { content: string; details: Details }, view: { expanded: boolean }, theme: Theme) => Component,
    ): void;
    sendMessage(message: { customType: string; content: string; display: boolean; details: object }): void;
  }
}
