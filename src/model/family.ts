/** Who deploys whom, for constructs and for entries alike. */

/** The Application that deploys something, that one's parent, and so on. One that deploys itself is listed once. */
export function ancestorsOf<Child, Parent extends Child>(
  child: Child,
  parentOf: (child: Child) => Parent | undefined,
): Parent[] {
  const ancestors = new Set<Parent>();
  let parent = parentOf(child);
  while (parent && !ancestors.has(parent)) {
    ancestors.add(parent);
    parent = parentOf(parent);
  }
  return [...ancestors];
}
