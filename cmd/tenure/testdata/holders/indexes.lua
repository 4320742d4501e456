-- HOLDER: by_id
-- Two tables hold the same objects.
store = {by_id = {}, by_name = {}}
for i = 1, 20000 do
  local user = {avatar = ("a"):rep(500) .. i} -- LEAK
  store.by_id[i], store.by_name["user" .. i] = user, user
end
