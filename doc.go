// Package tenure is a generational, compacting, garbage-collected heap outside Go's own, with a
// hard limit on its real memory. This is its safe tier; package raw is the fast one.
//
// # Four things to learn
//
//   - A [Heap] is one guest's memory. Any goroutine can watch it and steer it.
//   - A [Thread] is one goroutine's access to a heap. [Thread.Do] opens a [Scope], in which objects
//     are made, read and written. Outside a scope a thread is parked, and holds up no collection.
//     [Heap.Do] opens one for any goroutine, on a thread that it borrows.
//   - A [Value] is nil, a boolean, an integer, a float, or an object of a declared [Type]. It keeps
//     its object alive, and follows it as it moves, until the scope that was innermost when the
//     Value was made has ended.
//   - A [Handle] keeps a value beyond any scope, for every thread of the heap, until it is released.
//
// A collection waits until each thread is parked or in a call that says "May collect." So inside
// [Thread.Do], block only within [Scope.Park], and call [Scope.Poll] in a long loop that allocates
// nothing. [Heap.Do] needs neither.
//
// # Errors and panics
//
// No misuse corrupts memory, and each has a named error. Outside a scope (the methods of Heap,
// Budget and Thread) it is returned. Inside one a mistake panics with it, as a bad index does in
// Go, and an error result is something that a correct program can meet: the limit, a closed heap,
// failed I/O. A panic closes the scopes that it passes through, and leaves the heap usable.
//
// Threads may share objects. A single slot or word is read and written whole, and a [Map] locks
// itself; any larger invariant is the program's to protect.
package tenure
