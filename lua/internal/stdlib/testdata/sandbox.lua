local function names(library)
  local list = {}
  for name in pairs(library) do list[#list + 1] = name end
  table.sort(list)
  return table.concat(list, " ")
end

same(names(io), "close flush read stderr stdin stdout type write")
same(names(os), "clock date difftime setlocale time")
same(names(debug), "traceback")
same(names(package), "config cpath loaded path preload searchers")
same(joined(dofile, loadfile, unpack), "nil nil nil")

local dumped = string.dump(function() end)
for _, mode in ipairs{"b", "bt", "t"} do
  same(joined(load(dumped, "dumped", mode)), "nil attempt to load a binary chunk (mode is 't')")
end
local pieces = {dumped}
same(load(function() return table.remove(pieces) end), nil)

package.path = "testdata/?.lua"
fails("module 'prelude' not found", require, "prelude")
fails("not found", require, "../hosted/inner")
same(require"hosted.inner", "hosted.inner")

same(io.stdout:close(), nil)
same(io.stdout:seek("set"), nil)
same(io.read(), nil)
same(os.date("%H %Z", 0):sub(1, 2), "00")

-- Stopping the collector does not lift the limit, and no library keeps a large buffer outside it.
collectgarbage("stop")
local megabyte = ("x"):rep(1 << 20)
local function memoryEnds(f, ...) same(select(2, pcall(f, ...)), "not enough memory") end
memoryEnds(function() local t = {} while true do t[#t + 1] = megabyte .. #t end end)
memoryEnds(coroutine.wrap(string.rep), megabyte, 100)
memoryEnds(string.gsub, megabyte, "x", megabyte)
memoryEnds(string.pack, "c100000000", "")
memoryEnds(table.concat, setmetatable({}, {__index = function() return megabyte end}), "", 1, 100)
same(joined(load(function() return megabyte end)), "nil not enough memory")
