-- Teal's compiler checks the types of its own source, and translates it.
local root = os.getenv "PROGRAMS" .. "/tl/"
local tl = dofile(root .. "tl.lua")
local file = assert(io.open(root .. "tl.tl"))
local code, result = tl.gen(file:read "a")
print(#result.syntax_errors, #result.type_errors, code)
