// Package compiler translates Lua 5.4 source to bytecode.
//
//  1. Package syntax parses a function to its end, so that it is known which locals closures capture.
//  2. The function is generated from its tree in one walk, and its jumps are threaded.
//  3. Its tree is dropped and its code handed on, before the function around it is parsed further.
//
// Registers form a stack: locals, then temporaries. The one invariant is that every register below
// the generator's top holds a value. A register joins the stack only after the instruction that
// fills it, so the top at each instruction is exactly its Live.
//
// The generator recurses only where the parser did, and so no deeper than bytecode.MaxNesting.
// Chains that lean left, such as a+b+c and a.b().c, are walked with a stack of its own.
package compiler
