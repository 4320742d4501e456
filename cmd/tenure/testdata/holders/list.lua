-- HOLDER: history
-- A linked list is one suspect, at its head.
local history
for i = 1, 25000 do
  history = {previous = history, id = i, text = ("h"):rep(400) .. i} -- LEAK
end
