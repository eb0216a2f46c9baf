// Generated from the table of operations by `python3 clients/generate`. Do not edit.

import type * as types from "./types.js";

export interface CallOptions {
  /** Stops waiting for the reply. A write may still be done. */
  signal?: AbortSignal;
}

export abstract class Operations {
  abstract call<Reply>(op: string, request: object, options?: CallOptions): Promise<Reply>;

  /** Remember a text or structured facts. Each is reconciled with what is known: a new value retires the old. Needs
   * the role `writer`. */
  remember(request: types.RememberRequest = {}, options?: CallOptions): Promise<types.Remembered> {
    return this.call("remember", request, options);
  }

  /** Find what is true now, and what was said or filed, for a question. An unrelated question finds nothing. Needs
   * the role `reader`. */
  recall(request: types.RecallRequest, options?: CallOptions): Promise<types.Recalled> {
    return this.call("recall", request, options);
  }

  /** Answer a question from current memory, with the ids that support the answer, or say "I don't know." Needs the
   * role `reader`. */
  answer(request: types.AnswerRequest, options?: CallOptions): Promise<types.Answered> {
    return this.call("answer", request, options);
  }

  /** List the active facts and the flags, oldest first. Needs the role `reader`. */
  facts(request: types.FactsRequest = {}, options?: CallOptions): Promise<types.FactPage> {
    return this.call("facts", request, options);
  }

  /** List facts of every status, oldest first: how a value changed over time. Needs the role `reader`. */
  history(request: types.HistoryRequest = {}, options?: CallOptions): Promise<types.FactPage> {
    return this.call("history", request, options);
  }

  /** Follow current facts from an entity: its neighbours, or with `depth` everything that, say, depends on it.
   * Needs the role `reader`. */
  related(request: types.RelatedRequest, options?: CallOptions): Promise<types.Links> {
    return this.call("related", request, options);
  }

  /** Correct what a fact says or whom it is about, or change its tags, metadata or expiry. What it said stays in
   * history as never true, and `undo` takes the edit back. Needs the role `writer`. */
  edit(request: types.EditRequest, options?: CallOptions): Promise<types.Changed> {
    return this.call("edit", request, options);
  }

  /** Say that two names mean one entity. The facts about `entity` move to `same_as`, where the later of two values
   * holds, and either name finds them from then on. `undo` takes it back. Needs the role `writer`. */
  alias(request: types.AliasRequest, options?: CallOptions): Promise<types.Changed> {
    return this.call("alias", request, options);
  }

  /** Move one user's whole memory into another's, as when a visitor signs in. It cannot be undone. Needs the role
   * `writer`. */
  merge(request: types.MergeRequest, options?: CallOptions): Promise<types.Changed> {
    return this.call("merge", request, options);
  }

  /** Retract a fact, or remove a note, a document or a message from recall. It stays on record; `erase` destroys.
   * Needs the role `writer`. */
  forget(request: types.ForgetRequest = {}, options?: CallOptions): Promise<types.Forgotten> {
    return this.call("forget", request, options);
  }

  /** Stop serving a fact, or stop all capture and recall for a user, their agents and their runs. The data stays.
   * Needs the role `writer`. */
  disable(request: types.DisableRequest = {}, options?: CallOptions): Promise<types.Changed> {
    return this.call("disable", request, options);
  }

  /** Reverse `disable`. Needs the role `writer`. */
  enable(request: types.EnableRequest = {}, options?: CallOptions): Promise<types.Changed> {
    return this.call("enable", request, options);
  }

  /** Take back a change to facts, unless their slot has changed since. By default, the latest. Needs the role
   * `writer`. */
  undo(request: types.UndoRequest = {}, options?: CallOptions): Promise<types.Changed> {
    return this.call("undo", request, options);
  }

  /** Read again the turns from which an older release drew facts. What is surely junk becomes void, and what it
   * displaced comes back. One `undo` reverses it. Needs the role `writer`. */
  reread(request: types.RereadRequest = {}, options?: CallOptions): Promise<types.Changed> {
    return this.call("reread", request, options);
  }

  /** Copy one of the user's facts to the space of `team`, with who said it and when. Needs the role `writer`. */
  share(request: types.ShareRequest, options?: CallOptions): Promise<types.Changed> {
    return this.call("share", request, options);
  }

  /** List the flags that wait to be accepted or rejected: the user's, or with no user the tenant's. Needs the role
   * `reader`. */
  pending(request: types.PendingRequest = {}, options?: CallOptions): Promise<types.PendingFlagPage> {
    return this.call("pending", request, options);
  }

  /** Accept or reject a flag. A gated one needs an approver who did not propose it. Needs the role `writer`. */
  resolve(request: types.ResolveRequest, options?: CallOptions): Promise<types.Changed> {
    return this.call("resolve", request, options);
  }

  /** Show the user's settings, set their time zone, or say that a project was renamed. Needs the role `writer`. */
  settings(request: types.SettingsRequest = {}, options?: CallOptions): Promise<types.SpaceSettings> {
    return this.call("settings", request, options);
  }

  /** Store any JSON value under an exact key. It replaces the old value whole, which stays in history. Needs the
   * role `writer`. */
  put(request: types.PutRequest, options?: CallOptions): Promise<types.Changed> {
    return this.call("put", request, options);
  }

  /** Give the current value of a key: the project's, else the user's, else the tenant's. Needs the role `reader`.
   * */
  get(request: types.GetRequest, options?: CallOptions): Promise<types.Got> {
    return this.call("get", request, options);
  }

  /** Retract a key's value. It stays in history. `changes` is empty if the key had none. Needs the role `writer`.
   * */
  delete(request: types.DeleteRequest, options?: CallOptions): Promise<types.Changed> {
    return this.call("delete", request, options);
  }

  /** List the keys that have a value, as facts, oldest first. Needs the role `reader`. */
  keys(request: types.KeysRequest = {}, options?: CallOptions): Promise<types.FactPage> {
    return this.call("keys", request, options);
  }

  /** Add messages to a session. They become searchable, and facts are drawn from the user's turns. Needs the role
   * `writer`. */
  append(request: types.AppendRequest, options?: CallOptions): Promise<types.Appended> {
    return this.call("append", request, options);
  }

  /** List a session's messages as they were stored, oldest first. Needs the role `reader`. */
  messages(request: types.MessagesRequest, options?: CallOptions): Promise<types.MessagePage> {
    return this.call("messages", request, options);
  }

  /** List the sessions, newest first. Needs the role `reader`. */
  sessions(request: types.SessionsRequest = {}, options?: CallOptions): Promise<types.SessionPage> {
    return this.call("sessions", request, options);
  }

  /** Sum up a session for whoever takes it over: what it was about, what is open, and what the assistant has
   * promised. Needs the role `reader`. */
  handover(request: types.HandoverRequest, options?: CallOptions): Promise<types.HandedOver> {
    return this.call("handover", request, options);
  }

  /** Keep a short text as it is, for later sessions and other agents. No facts are drawn from it. Needs the role
   * `writer`. */
  note(request: types.NoteRequest, options?: CallOptions): Promise<types.Noted> {
    return this.call("note", request, options);
  }

  /** List the notes, newest first. Needs the role `reader`. */
  notes(request: types.NotesRequest = {}, options?: CallOptions): Promise<types.NotePage> {
    return this.call("notes", request, options);
  }

  /** Record a lesson for like tasks: a command that works, a fix, or a dead end. Needs the role `writer`. */
  learn(request: types.LearnRequest, options?: CallOptions): Promise<types.Noted> {
    return this.call("learn", request, options);
  }

  /** Say whether a recalled lesson helped. It then ranks higher or lower. Needs the role `writer`. */
  feedback(request: types.FeedbackRequest, options?: CallOptions): Promise<types.Noted> {
    return this.call("feedback", request, options);
  }

  /** Merge old notes that have the same tags and metadata into one, and remove the originals. Notes that expire are
   * merged apart, with the first expiry. Needs the role `writer`. */
  rollup(request: types.RollupRequest = {}, options?: CallOptions): Promise<types.Noted> {
    return this.call("rollup", request, options);
  }

  /** File a text as a document, in cited chunks. Ingesting the same name again replaces its text. Its access list,
   * tags and metadata stay, unless they are given. Needs the role `writer`. */
  ingest(request: types.IngestRequest, options?: CallOptions): Promise<types.Ingested> {
    return this.call("ingest", request, options);
  }

  /** List the documents that the user may read. Needs the role `reader`. */
  documents(request: types.DocumentsRequest = {}, options?: CallOptions): Promise<types.DocumentPage> {
    return this.call("documents", request, options);
  }

  /** Give a document's whole text. Needs the role `reader`. */
  document(request: types.DocumentRequest, options?: CallOptions): Promise<types.Document> {
    return this.call("document", request, options);
  }

  /** Draw the facts of messages that were stored with `wait: false`, or whose extraction failed. Needs the role
   * `writer`. */
  drain(request: types.DrainRequest = {}, options?: CallOptions): Promise<types.Drained> {
    return this.call("drain", request, options);
  }

  /** Give new vectors to whatever another embedding model embedded, and to an older release's messages. It can be
   * stopped, and run again. Needs the role `admin`. */
  reembed(request: types.ReembedRequest = {}, options?: CallOptions): Promise<types.Reembedded> {
    return this.call("reembed", request, options);
  }

  /** Apply the tenant's retention policy to the spaces that are due. A space is due once a day. Needs the role
   * `admin`. */
  maintain(request: types.MaintainRequest = {}, options?: CallOptions): Promise<types.Maintained> {
    return this.call("maintain", request, options);
  }

  /** Build a valid prompt that fits a budget: instructions, current facts, the session and what the query recalls.
   * Needs the role `reader`. */
  context(request: types.ContextRequest = {}, options?: CallOptions): Promise<types.BuiltContext> {
    return this.call("context", request, options);
  }

  /** Give what an agent should know as it starts: the rules, the project's decisions and open tasks, and where the
   * last session stopped. Needs the role `reader`. */
  brief(request: types.BriefRequest = {}, options?: CallOptions): Promise<types.Briefed> {
    return this.call("brief", request, options);
  }

  /** List the summaries that `context` has stored of a session's earlier turns. Needs the role `reader`. */
  summaries(request: types.SummariesRequest, options?: CallOptions): Promise<types.SummaryPage> {
    return this.call("summaries", request, options);
  }

  /** Show a session's state: a JSON object that is in every context of the session. Needs the role `reader`. */
  state(request: types.StateRequest, options?: CallOptions): Promise<types.SessionState> {
    return this.call("state", request, options);
  }

  /** Change a session's state by a JSON merge patch. Needs the role `writer`. */
  setState(request: types.SetStateRequest, options?: CallOptions): Promise<types.SessionState> {
    return this.call("set_state", request, options);
  }

  /** List a session's artifacts. Needs the role `reader`. */
  artifacts(request: types.ArtifactsRequest, options?: CallOptions): Promise<types.ArtifactPage> {
    return this.call("artifacts", request, options);
  }

  /** Create an artifact: a named text that outlives the compaction of its session. Needs the role `writer`. */
  createArtifact(request: types.CreateArtifactRequest, options?: CallOptions): Promise<types.Artifact> {
    return this.call("create_artifact", request, options);
  }

  /** Read an artifact, or a range of its lines. Needs the role `reader`. */
  readArtifact(request: types.ReadArtifactRequest, options?: CallOptions): Promise<types.ArtifactText> {
    return this.call("read_artifact", request, options);
  }

  /** Edit an artifact: replace `old` with `text`, insert `text` after a line, or with neither, append `text`. Needs
   * the role `writer`. */
  editArtifact(request: types.EditArtifactRequest, options?: CallOptions): Promise<types.Artifact> {
    return this.call("edit_artifact", request, options);
  }

  /** Rename an artifact. Needs the role `writer`. */
  renameArtifact(request: types.RenameArtifactRequest, options?: CallOptions): Promise<types.Artifact> {
    return this.call("rename_artifact", request, options);
  }

  /** Delete an artifact. Needs the role `writer`. */
  deleteArtifact(request: types.DeleteArtifactRequest, options?: CallOptions): Promise<types.Artifact> {
    return this.call("delete_artifact", request, options);
  }

  /** Find the lines of artifacts that match a regular expression. Needs the role `reader`. */
  grepArtifacts(request: types.GrepArtifactsRequest, options?: CallOptions): Promise<types.ArtifactLines> {
    return this.call("grep_artifacts", request, options);
  }

  /** Run a jq program on an artifact that holds JSON or JSON Lines. Needs the role `reader`. */
  jqArtifact(request: types.JqArtifactRequest, options?: CallOptions): Promise<types.JqOutputs> {
    return this.call("jq_artifact", request, options);
  }

  /** File an artifact as a note, so that later sessions can recall it. Needs the role `writer`. */
  indexArtifact(request: types.IndexArtifactRequest, options?: CallOptions): Promise<types.ArtifactIndexed> {
    return this.call("index_artifact", request, options);
  }

  /** Give tool definitions for recall, forgetting and artifacts, to pass to a model. Needs the role `reader`. */
  tools(request: types.ToolsRequest = {}, options?: CallOptions): Promise<types.ToolDefinitions> {
    return this.call("tools", request, options);
  }

  /** Run a call that a model made to one of the `tools`. Needs the role `reader`. */
  callTool(request: types.CallToolRequest, options?: CallOptions): Promise<types.ToolResult> {
    return this.call("call_tool", request, options);
  }

  /** Show the tenant's standing instructions, which are in every context. Needs the role `reader`. */
  instructions(request: types.InstructionsRequest = {}, options?: CallOptions): Promise<types.Instructions> {
    return this.call("instructions", request, options);
  }

  /** Replace the tenant's standing instructions. Earlier versions are kept. Needs the role `admin`. */
  setInstructions(request: types.SetInstructionsRequest, options?: CallOptions): Promise<types.Instructions> {
    return this.call("set_instructions", request, options);
  }

  /** Destroy an item, what a filter picks, a session, or all of a user's memory, with whatever was derived from it.
   * Needs the role `writer`. */
  erase(request: types.EraseRequest = {}, options?: CallOptions): Promise<types.Erased> {
    return this.call("erase", request, options);
  }

  /** List the texts that an erasure withheld, because they may still tell what was erased. Erase or release each.
   * Needs the role `writer`. */
  withheld(request: types.WithheldRequest = {}, options?: CallOptions): Promise<types.WithheldTextPage> {
    return this.call("withheld", request, options);
  }

  /** Serve withheld texts again. Needs the role `writer`. */
  release(request: types.ReleaseRequest, options?: CallOptions): Promise<types.Released> {
    return this.call("release", request, options);
  }

  /** Destroy every space of the tenant, with its policy and its access keys. Needs the role `admin`. */
  eraseTenant(request: types.EraseTenantRequest = {}, options?: CallOptions): Promise<types.Erased> {
    return this.call("erase_tenant", request, options);
  }

  /** Remove what an import brought, and put back the facts that it replaced. Needs the role `writer`. */
  undoImport(request: types.UndoImportRequest, options?: CallOptions): Promise<types.ImportUndone> {
    return this.call("undo_import", request, options);
  }

  /** Record an action with the facts that it rests on, so that they can be shown later as they stood. Needs the
   * role `writer`. */
  decide(request: types.DecideRequest, options?: CallOptions): Promise<types.Decision> {
    return this.call("decide", request, options);
  }

  /** List decisions, newest first, each with its facts as they stood then. Needs the role `reader`. */
  decisions(request: types.DecisionsRequest = {}, options?: CallOptions): Promise<types.DecisionPage> {
    return this.call("decisions", request, options);
  }

  /** Show what a reply was told: each remembered item of its prompt, as it stood then. Needs the role `reader`. */
  why(request: types.WhyRequest, options?: CallOptions): Promise<types.Basis> {
    return this.call("why", request, options);
  }

  /** Show one item by its id, whether or not it is current. Needs the role `reader`. */
  item(request: types.ItemRequest, options?: CallOptions): Promise<types.Found> {
    return this.call("item", request, options);
  }

  /** List the events of a space's log, newest first. Needs the role `reader`. */
  audit(request: types.AuditRequest = {}, options?: CallOptions): Promise<types.AuditEventPage> {
    return this.call("audit", request, options);
  }

  /** Give the changes to the user's or the tenant's spaces since a cursor, each once and oldest first. Needs the
   * role `reader`. */
  changes(request: types.ChangesRequest = {}, options?: CallOptions): Promise<types.Feed> {
    return this.call("changes", request, options);
  }

  /** List the changes to the tenant's policy, instructions and access keys, and each look across its users, newest
   * first. Needs the role `admin`. */
  auditTenant(request: types.AuditTenantRequest = {}, options?: CallOptions): Promise<types.AuditEventPage> {
    return this.call("audit_tenant", request, options);
  }

  /** Give a space's whole signed log, which an auditor can check with the public key alone. Needs the role
   * `reader`. */
  chain(request: types.ChainRequest = {}, options?: CallOptions): Promise<types.Chain> {
    return this.call("chain", request, options);
  }

  /** Sign the heads of the user's, the tenant's or all spaces. Keep the result outside the database, for `verify`.
   * Needs the role `reader`. */
  checkpoint(request: types.CheckpointRequest = {}, options?: CallOptions): Promise<types.Checkpoint> {
    return this.call("checkpoint", request, options);
  }

  /** Check the signed logs and the stored rows of the user's, the tenant's or all spaces. Needs the role `reader`.
   * */
  verify(request: types.VerifyRequest = {}, options?: CallOptions): Promise<types.Verified> {
    return this.call("verify", request, options);
  }

  /** Say whether a fact is safe to act on, and if not, why. Name it by `id`, or by `attribute`. Needs the role
   * `reader`. */
  check(request: types.CheckRequest = {}, options?: CallOptions): Promise<types.Checked> {
    return this.call("check", request, options);
  }

  /** Make an access key for the tenant. With `user`, it reaches only that user. Its secret is shown once. Needs the
   * role `admin`. */
  createAccessKey(request: types.CreateAccessKeyRequest, options?: CallOptions): Promise<types.CreatedAccessKey> {
    return this.call("create_access_key", request, options);
  }

  /** List the tenant's access keys, revoked ones too. With `user`, only those bound to that user. Needs the role
   * `admin`. */
  accessKeys(request: types.AccessKeysRequest = {}, options?: CallOptions): Promise<types.AccessKeyPage> {
    return this.call("access_keys", request, options);
  }

  /** Revoke an access key, at once and on every server. Needs the role `admin`. */
  revokeAccessKey(request: types.RevokeAccessKeyRequest, options?: CallOptions): Promise<types.AccessKey> {
    return this.call("revoke_access_key", request, options);
  }

  /** List the user's, the tenant's or all spaces, with what each holds. Needs the role `reader`. */
  spaces(request: types.SpacesRequest = {}, options?: CallOptions): Promise<types.SpaceInfoPage> {
    return this.call("spaces", request, options);
  }

  /** Count what the user's, the tenant's or all spaces hold. Needs the role `reader`. */
  stats(request: types.StatsRequest = {}, options?: CallOptions): Promise<types.Stats> {
    return this.call("stats", request, options);
  }

  /** List the sessions of all of the tenant's users. The look is logged. Needs the role `admin`. */
  deskSessions(request: types.DeskSessionsRequest = {}, options?: CallOptions): Promise<types.DeskSessionPage> {
    return this.call("desk_sessions", request, options);
  }

  /** Search the facts, messages, notes and documents of all of the tenant's users, by their words. The look is
   * logged. Needs the role `admin`. */
  deskSearch(request: types.DeskSearchRequest, options?: CallOptions): Promise<types.DeskHitPage> {
    return this.call("desk_search", request, options);
  }

  /** Give the tenant's policy. Needs the role `reader`. */
  policy(request: types.PolicyRequest = {}, options?: CallOptions): Promise<types.PolicyVersion> {
    return this.call("policy", request, options);
  }

  /** Replace the tenant's policy: its attributes, gates, sources and retention. It holds from the next write. Needs
   * the role `admin`. */
  setPolicy(request: types.SetPolicyRequest, options?: CallOptions): Promise<types.PolicyVersion> {
    return this.call("set_policy", request, options);
  }

  /** Give a user's memory in a form that they can read: plain JSON, or Markdown. Nothing internal is in it. Needs
   * the role `reader`. */
  takeout(request: types.TakeoutRequest = {}, options?: CallOptions): Promise<types.TakenOut> {
    return this.call("takeout", request, options);
  }

  /** Export a user's or the tenant's spaces in the clear, with history, vectors and logs. It needs an admin, or a
   * key that is bound to the user. With `project`, each space gives only that project's items, under a new id and
   * log. Needs the role `reader`. */
  export(request: types.ExportRequest = {}, options?: CallOptions): Promise<types.Exported> {
    return this.call("export", request, options);
  }

  /** Restore one page of an export into spaces that are empty, with the same ids, history and logs. Needs the role
   * `admin`. */
  restore(request: types.RestoreRequest, options?: CallOptions): Promise<types.Restored> {
    return this.call("restore", request, options);
  }
}
