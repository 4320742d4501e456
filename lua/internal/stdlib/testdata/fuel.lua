-- Each entry is a single call that does far more work than the test's step budget pays for.
local size = 1 << 20
local text, spaces = ("a"):rep(size), (" "):rep(size)
local continued = "a" .. ("\x80"):rep(size)
local function listOf(item)
  local list = {}
  for i = 1, size // 4 do list[i] = item(i) end
  return list
end
local integers = listOf(function(i) return i * 7919 % 10007 end)
local empties = listOf(function() return "" end)
local few = {}
for i = 1, 20 do few[i] = text end

return {
  byte = {string.byte, text, 1, size // 2},
  codepoint = {utf8.codepoint, text, 1, size // 2},
  codes = {utf8.codes(""), continued, 1},
  collectgarbage = {collectgarbage},
  concat = {table.concat, empties},
  ["concat of long strings"] = {table.concat, few},
  ["concat of numbers"] = {table.concat, integers},
  date = {os.date, ("%c"):rep(10000)},
  find = {string.find, text, "a-b"},
  ["find of plain text"] = {string.find, text, ("a"):rep(100) .. "b", 1, true},
  format = {string.format, ("%%"):rep(size)},
  ["format of a literal"] = {string.format, "%q", text},
  gmatch = {text:gmatch("b")},
  gsub = {string.gsub, text, "", ""},
  ["gsub of empty captures"] = {string.gsub, "a", "(b?)", ("%1"):rep(size)},
  insert = {table.insert, integers, 1, 0},
  ["insert in a false length"] = {table.insert, setmetatable({}, {__len = function() return 1 << 60 end}), 1, 0},
  len = {utf8.len, text},
  load = {load, ("x = 1 "):rep(size // 8)},
  ["load from a reader"] = {load, os.time},
  lower = {string.lower, text},
  match = {string.match, ("a"):rep(200), ("a*"):rep(12) .. "b"},
  move = {table.move, {}, 1, 1 << 60, 2},
  offset = {utf8.offset, text, size},
  pack = {string.pack, "c1000000", ""},
  packsize = {string.packsize, spaces},
  remove = {table.remove, integers, 1},
  rep = {string.rep, "a", size},
  reverse = {string.reverse, text},
  sort = {table.sort, integers},
  ["sort of floats"] = {table.sort, listOf(function(i) return i / 3 end)},
  ["sort of long strings"] = {table.sort, few},
  ["sort with an order"] = {table.sort, integers, math.ult},
  ["string.unpack"] = {string.unpack, spaces, ""},
  tonumber = {tonumber, spaces},
  ["tonumber in a base"] = {tonumber, text, 36},
  unpack = {table.unpack, integers},
  ["unpack of nothing"] = {table.unpack, {}, 1, size // 2},
  write = {io.write, text},
}
