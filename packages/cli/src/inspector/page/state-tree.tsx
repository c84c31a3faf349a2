import type { ReactNode } from "react";
import type { RoomView, TreeNode } from "../view.ts";

interface Props {
  readonly room: RoomView;
  readonly toggle: (path: string) => void;
  readonly view: (viewer: string) => void;
}

export function StateTree({ room: { tree, players, viewer }, toggle, view }: Props): ReactNode {
  const listOf = (nodes: readonly TreeNode[]): ReactNode => (
    <ul>
      {nodes.map(({ path, label, text, sort, children }) => {
        const line = (
          <>
            <b>{label}</b> <span className={sort}>{text}</span>
          </>
        );
        if (sort !== "branch")
          return (
            <li key={path} className="leaf">
              {line}
            </li>
          );
        return (
          <li key={path}>
            <button aria-expanded={!!children} onClick={() => toggle(path)}>
              {line}
            </button>
            {children && listOf(children)}
          </li>
        );
      })}
    </ul>
  );
  return (
    <section className="tree">
      <header>
        <h2>State</h2>
        <label className="dim">
          as seen by{" "}
          <select value={viewer ?? ""} onChange={({ target }) => view(target.value)}>
            <option value="">the server</option>
            {players.map(({ id, name }) => (
              <option key={id} value={id}>
                #{id} {name}
              </option>
            ))}
          </select>
        </label>
      </header>
      {listOf(tree)}
    </section>
  );
}
