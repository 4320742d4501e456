-- What the scripts in endless.txt share.
function spin() while true do end end
function with(event, handler) return setmetatable({}, {[event] = handler}) end
function big(letter) return letter:rep(1 << 20) end
function list(n)
  local t = {}
  for i = 1, n do t[i] = i end
  return t
end
