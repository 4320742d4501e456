-- HOLDER: oldest and newest
-- Each end of a doubly linked list holds all of it, so neither retains anything.
oldest = {}
newest = oldest
for i = 1, 25000 do
  newest.after = {before = newest, text = ("d"):rep(400) .. i} -- LEAK
  newest = newest.after
end
