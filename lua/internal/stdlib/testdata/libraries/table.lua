-- A proxy allocates at each access, so that a value held across one would go stale.
local function proxyOf(t)
  return setmetatable({}, {
    __index = function(_, i) return t[i] and t[i][1] end,
    __newindex = function(_, i, v) t[i] = v and {v} end,
    __len = function() return #t end,
  })
end

for _, list in ipairs{{}, proxyOf{}} do
  for i = 1, 12 do table.insert(list, (i + 1) // 2, long(string.char(96 + i * 5 % 13))) end
  table.sort(list)
  same(table.concat(list):gsub("(.)" .. ("."):rep(299), "%1"), "abcdefghijkl")
  table.sort(list, function(a, b) return a .. "" > b .. "" end)
  same(table.remove(list, 1), long"l")
  same(table.remove(list), long"a")
  table.move(list, 1, 10, 3)
  same(select(12, table.unpack(list)), long"b")
  same(#table.concat(table.move(list, 1, 4, 1, {}), 1.5), 4 * 300 + 3 * 3)
end

same(table.concat({1, 2.5, "x", math.maxinteger}, long"-"):gsub("%-+", "-"), "1-2.5-x-9223372036854775807")
same(table.pack(table.unpack({}, 1, 400)).n, 400)
same(select(400, table.unpack(setmetatable({}, {__index = function(_, i) return i % 100 == 0 and {i} end}), 1, 400))[1], 400)

local function sorted(t) table.sort(t) return joined(table.unpack(t)) end
same(sorted{3, -1, 2}, "-1 2 3")
same(sorted{0.5, -1 / 0, -0.25}, "-inf -0.25 0.5")
same(sorted{1.5, math.maxinteger, 1, math.mininteger}, "-9223372036854775808 1 1.5 9223372036854775807")
