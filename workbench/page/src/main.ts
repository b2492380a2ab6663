// The workbench's page. Each pane draws itself from the state, and asks the engine for what is on screen.

import "./style.css";
import "./panes.css";
import "./bytes";
import "./detail";
import "./inspector";
import "./results";
import "./spec";
import "./splitters";
import "./status";
import "./toolbar";
import "./tree";
import { byId } from "./dom";
import { attempt } from "./store";

/** How often the disk is looked at, in milliseconds. */
const POLL = 700;

async function poll(): Promise<void> {
  await attempt({ do: "poll" }).catch(() => undefined);
  setTimeout(poll, POLL);
}

byId("Tree").focus();
poll();
