// Package vm runs Lua 5.4 on a Tenure heap. Every Lua value, stack and function lives in that heap.
//
// A function runs like this:
//
//  1. link.go turns its bytecode into a stream of words in a code block, with constants and inline
//     caches in line, so that the program counter is all an instruction needs to find them.
//  2. A core, generated from gen/paths, runs instructions for as long as they take their fast
//     paths. It calls nothing, and stops at the first one that does not, having changed nothing.
//  3. step.go performs that one instruction in full. It alone defines what instructions mean, and
//     it runs them all while a hook traces them. Both burn the same fuel: see fuel.go.
//  4. run (calls.go) alternates the two, and runs native functions between them.
//
// Calls, metamethods, iterators, pcall and coroutines push a frame that says how to go on when the
// callee returns, and never recurse in Go. Only Call does, and so nothing yields across it, and
// no task (task.go) halts within it.
//
// Errors unwind by panicking (errors.go), so a native function just returns its results.
//
// # What goes stale
//
// A bare Value, a lent []byte and a stack address are good until the next call marked "May
// collect." Such a call keeps its own Value arguments alive, and nothing else that Go holds.
// At the limit it may also run finalizers: see relief.go.
// Slots, which are positions in the current frame, never go stale: keep values there.
package vm
