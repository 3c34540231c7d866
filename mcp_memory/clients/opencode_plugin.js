// Written by `mcp-memory init`, which replaces any change to this file.
// It passes opencode's events to `mcp-memory-hook opencode` and applies the replies.
import { execFile } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"

const TIMEOUT_MS = 30_000
const GUARDS = ".memory/guards.toml"
const NOT_INSTALLED = `mcp-memory is not installed, so the guards in ${GUARDS} are not enforced.`
const TOOLS = /^(bash|read|write|edit|multiedit|apply_patch|patch|.*memory_propose)$/
const OWNER = Symbol.for("mcp-memory.plugin")

// A hook that is absent, broken or slow has nothing to say.
function runHook(event) {
  return new Promise((resolve) => {
    const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true }
    const child = execFile("mcp-memory-hook", ["opencode"], options, (error, stdout) => {
      try {
        resolve(error ? { isAbsent: error.code === "ENOENT" } : JSON.parse(stdout || "{}"))
      } catch {
        resolve({})
      }
    })
    child.stdin?.on("error", () => {})
    child.stdin?.end(JSON.stringify(event))
  }).catch(() => ({}))
}

export const McpMemory = async ({ client, directory, worktree }) => {
  // The user's copy of this file and the project's may both be loaded, and are given the same client.
  if (client[OWNER]) return {}
  client[OWNER] = true

  const sessions = new Map()

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { root: id })
    return sessions.get(id)
  }

  function toast(message, variant) {
    client.tui.showToast({ body: { message, variant } }).catch(() => {})
  }

  async function send(name, id, fields) {
    const { root, batch } = session(id)
    const agent = root === id ? "" : id
    const event = { hook_event_name: name, session_id: root, agent_id: agent, cwd: directory, batch, ...fields }
    const reply = await runHook(event)
    if (reply.isAbsent && name === "session.start" && existsSync(join(worktree, GUARDS))) {
      reply.notice = reply.context = NOT_INSTALLED
    }
    if (reply.notice) toast(reply.notice, "warning")
    if (reply.news) toast(reply.news, "info")
    return reply
  }

  function sendCall(name, call, args, result) {
    if (!TOOLS.test(call.tool)) return {}
    return send(name, call.sessionID, { tool_name: call.tool, tool_use_id: call.callID, tool_input: args, ...result })
  }

  async function onIdle(id) {
    const { root, finish, agent, model } = session(id)
    session(id).finish = undefined
    // Not after the person has interrupted it.
    if (root !== id || finish !== "stop") return
    const { request } = await send("session.idle", id)
    if (!request) return
    const parts = [{ type: "text", text: request, synthetic: true }]
    await client.session.promptAsync({ path: { id }, body: { agent, model, parts } }).catch(() => {})
  }

  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      const state = Object.assign(session(sessionID), { agent: message.agent, model: message.model })
      const replies = []
      if (!state.hasStarted && state.root === sessionID) replies.push(await send("session.start", sessionID))
      state.hasStarted = true
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n")
      if (prompt) replies.push(await send("chat.message", sessionID, { prompt }))
      const text = replies.flatMap((reply) => reply.context ?? []).join("\n\n")
      if (!text) return
      const id = `prt_${message.id.replace("msg_", "")}memory`
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    // Runs before each request to the model, so the calls that follow it are of one reply.
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const state = session(sessionID)
      state.batch = crypto.randomUUID()
      const { context } = (await state.afterCompaction) ?? {}
      if (context) system.push(context)
    },

    async "tool.execute.before"(call, { args }) {
      const { decision, reason } = await sendCall("tool.execute.before", call, args)
      if (decision) throw new Error(reason)
    },

    async "tool.execute.after"(call, result) {
      const ending = call.tool === "bash" ? { output: result?.output, exit: result?.metadata?.exit } : {}
      if (call.tool.endsWith("memory_propose")) ending.receipt = result?.content ?? result?.output
      const { context } = await sendCall("tool.execute.after", call, call.args, ending)
      if (context && typeof result?.output === "string") result.output += `\n\n${context}`
    },

    async event({ event: { type, properties } }) {
      const { sessionID, info, part } = properties ?? {}
      if (type === "session.created" && info.parentID) session(info.id).root = session(info.parentID).root
      if (type === "message.part.updated" && part.type === "step-finish") session(part.sessionID).finish = part.reason
      if (type === "session.compacted") {
        session(sessionID).afterCompaction = send("session.start", sessionID, { source: "compact" })
      }
      if (type === "session.idle") await onIdle(sessionID)
    },
  }
}
