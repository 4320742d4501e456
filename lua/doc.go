// Package lua runs Lua 5.4 on a Tenure heap: untrusted scripts, each under a hard memory limit, a
// step budget and a context.
//
// # States
//
// A [State] is one Lua world with a heap of its own. It is a sandbox unless [Options] grants more.
// One goroutine uses it at a time. A [Template] is a copy of a prepared state, from which any
// goroutine makes fresh ones in microseconds.
//
// # Values
//
// A [Value] made by [Bool], [Int], [Float] or [String] is plain Go data, and so is any nil, boolean
// or number that a state gives out. A string, table, function, userdata or coroutine that a state
// gives out stays in its heap, and lives until the innermost scope at that moment ends:
//
//   - [State.Scope] opens a scope. Use one for each turn of a loop.
//   - A call of a Go function is a scope.
//   - The outermost scope ends with [State.Close].
//
// [State.Keep] keeps a value beyond its scope. Go strings, decoded values and errors are copies.
//
// # Calls
//
// Only the methods that take a [context.Context] run a script's code. Each has its own step budget.
// No script can catch or outlive the end of either.
//
// A [Task] is a call that the host can pause, and that a Go function can suspend. [State.Save] writes a
// state with its tasks, and [Restore] reads it in any later process.
//
// # Errors
//
// A call fails with a [*SyntaxError], a [*RuntimeError], a *stats.Refusal (which matches
// [ErrOutOfMemory]), [ErrStepLimit], a [*ContextError], an [*ExitError], or the error of the host's
// file or writer. [Where] gives its place. The state is usable after each. No misuse corrupts memory: it gets [ErrClosed],
// [ErrBusy], [ErrScopeClosed], [ErrReleased], [ErrForeignState] or [ErrWrongType].
package lua
