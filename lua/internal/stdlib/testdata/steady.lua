-- Common calls, none of which may allocate in Go.
local list, text = {"b", "a", "c"}, long"word "
local function descending(a, b) return a > b end
local resume = coroutine.wrap(function() while true do coroutine.yield() end end)

return function()
  local _ = ("%5d %s %.3f %q"):format(1, text, 0.5, "q"):upper():rep(2):sub(2, 30):reverse()
  _ = text:find("r", 1, true), text:match("(%a+) ()"), text:gsub("o", "%0%0"), text:gsub("%a+", string.len)
  for word in text:gmatch("%a+") do _ = string.char(word:byte(1, -1)) end
  _ = tonumber(tostring(1.5)), tostring(true), utf8.char(8364), string.unpack("i4", string.pack("i4", 1))
  table.insert(list, 1, table.remove(list))
  table.sort(list)
  table.sort(list, descending)
  _ = table.concat(list, ","), table.concat({1, 2}), table.pack(table.unpack(list))
  _ = math.floor(math.random() * math.max(1, 2)), math.type(1), pcall(error, list), resume()
  io.write(1, 2.5, text)
  print(text, 1)
end
