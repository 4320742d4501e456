// Package raw is the fast tier of the heap, for interpreters: bare references, inlined allocation
// and write barrier, contexts, special objects and code blocks. Like package unsafe, it checks
// nothing.
//
// It has one rule: a bare reference, and any slice or pointer lent from the heap, is good until this
// thread's next call that may collect. Each such call says "May collect." To keep a reference
// across one, put it in a root (a special object, a context, the thread's root stack, a handle), or
// pin it. A call that may collect keeps its own arguments alive.
//
// The build tag tenurecheck poisons the memory that objects leave, and makes each accessor panic
// with ErrStale on a reference to it. With Config.StressEvery that catches a broken rule at once.
//
// Threads may share objects, but must order their own accesses to them, as with any Go memory.
package raw
