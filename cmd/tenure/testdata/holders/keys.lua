-- HOLDER: seen
-- A set holds its keys, and the weak table beside it holds nothing.
weak = setmetatable({}, {__mode = "v"})
app = {state = {seen = {}}}
for i = 1, 20000 do
  local item = {("k"):rep(500) .. i} -- LEAK
  weak[i], app.state.seen[item] = item, true
end
