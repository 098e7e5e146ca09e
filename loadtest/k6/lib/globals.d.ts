// What k6 provides, and its published types leave out.

declare const console: Record<"info" | "error", (message: string) => void>;
declare const crypto: { randomUUID(): string };
