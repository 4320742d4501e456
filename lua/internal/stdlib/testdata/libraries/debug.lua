local captured = long"u"
local function subject(parameter, ...)
  local own = long"l"
  coroutine.yield()
  return parameter, own, captured
end

local co = coroutine.create(subject)
coroutine.resume(co, long"p", long"v")
same(joined(debug.getlocal(co, 1, 2)), "own " .. long"l")
same(select(2, debug.getlocal(co, 1, -1)), long"v")
same(debug.setlocal(co, 1, 2, long"m"), "own")
same(debug.setupvalue(subject, 2, long"w"), "captured")
local info = debug.getinfo(co, 1, "SlnrutLf")
same(joined(info.short_src, info.currentline, info.activelines[5], info.func == subject), "debug.lua 4 true true")
assert(debug.traceback(co, long"t"):find("^t+\nstack traceback:.*debug.lua:4:"))

local events = {}
debug.sethook(co, function(event, line) events[#events + 1] = event .. (line or "") end, "l")
same(joined(coroutine.resume(co)), joined(true, long"p", long"m", long"w"))
same(table.concat(events), "line5")

local function other() return events end
debug.upvaluejoin(other, 1, subject, 2)
same(debug.upvalueid(other, 1), debug.upvalueid(subject, 2))
debug.debug() -- Stdin is empty

-- A library function's upvalues can be changed to anything.
local makers = {
  function() return ("abc"):gmatch(".") end,
  function() return coroutine.wrap(print) end,
  function() return io.stdin:lines() end,
}
for _, make in ipairs(makers) do
  local f = make()
  debug.setupvalue(f, 1, {})
  fails("have been changed", f)
end
local matches = ("abc"):gmatch(".")
debug.setupvalue(matches, 3, -5)
same(matches(), nil)

-- A function statement has an event on its first line, also when it sets a local.
local definesLocal, lines = load("local f\nfunction f()\nend\nreturn f"), {}
debug.sethook(function(_, line) if debug.getinfo(2, "f").func == definesLocal then lines[#lines + 1] = line end end, "l")
definesLocal()
debug.sethook()
same(table.concat(lines, " "), "1 3 2 4")
