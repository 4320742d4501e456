-- Line events, debug.getinfo and activelines agree with C Lua on constructors of several lines.
local function build(f, ...)
  local nested = {
    {
      {f()},
      x = {
      },
    },
  }
  nested.calls = {
    f(),
    f()
  }
  local captured = {
    a = {
      b = 2
    }
  }
  f = (function(...) return captured and ... end)(
    f)
  for i = 1, 2 do
    nested[i] = {
      i = i
    }
  end
  return {
    ...
  }
end
local function trace(f)
  local seen = {}
  debug.sethook(function(_, line)
    local info = debug.getinfo(2, "fl")
    if info.func == f then seen[#seen + 1] = line == info.currentline and line or "?" end
  end, "l")
  f(function() end, 1)
  debug.sethook()
  print(table.concat(seen, " "))
end
trace(build)
trace(load(string.dump(build)))
local lines = {}
for line in pairs(debug.getinfo(build, "L").activelines) do lines[#lines + 1] = line end
table.sort(lines)
print(table.concat(lines, " "))
