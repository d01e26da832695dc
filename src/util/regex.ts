/** A pattern that matches this text and no other, in JavaScript and in Go. */
export function escapeRegex(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}
