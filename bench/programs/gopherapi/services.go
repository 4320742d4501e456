package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/alicebob/miniredis/v2"
	luajson "github.com/alicebob/miniredis/v2/gopher-json"
	"github.com/alicebob/miniredis/v2/server"
	lua "github.com/yuin/gopher-lua"

	"github.com/tenure/tenure/bench/argo"
	"github.com/tenure/tenure/bench/programs/must"
)

// argoCheck takes the path of a Kubernetes controller: a fresh state with all libraries, an object built field
// by field, the script from its text, and the result read as JSON after Close.
func argoCheck() (func(int), int) {
	root := os.Getenv(argo.Variable)
	if root == "" {
		log.Fatalf("set %s to the folder resource_customizations of github.com/argoproj/argo-cd at v3.5.1", argo.Variable)
	}
	checks := must.Get(argo.Checks(root))
	return func(i int) {
		check, L := &checks[i], lua.NewState()
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		L.SetContext(ctx)
		L.SetGlobal("obj", argo.ToGopher(L, check.Object))
		must.Do(L.DoString(check.Script.Source))
		cancel()
		L.Close()
		var health argo.Health
		if text := must.Get(luajson.Encode(L.Get(-1))); text[0] == '{' {
			must.Do(json.Unmarshal(text, &health))
		}
		if health != check.Want {
			log.Fatalf("%s: got %q, want %q", check.Name, health, check.Want)
		}
	}, len(checks)
}

const tokenBucket = `
local rate, capacity, now, asked = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local bucket = redis.call("HMGET", KEYS[1], "tokens", "at")
local tokens, at = tonumber(bucket[1]) or capacity, tonumber(bucket[2]) or now
tokens = math.min(capacity, tokens + math.max(0, now - at) * rate)
local allowed = tokens >= asked
if allowed then tokens = tokens - asked end
redis.call("HSET", KEYS[1], "tokens", tokens, "at", now)
redis.call("EXPIRE", KEYS[1], math.ceil(2 * capacity / rate))
return {allowed and 1 or 0, tokens}`

// evalInProcess has miniredis run a rate limiter, with no socket in between.
func evalInProcess() (func(int), int) {
	redis := must.Get(miniredis.Run())
	var reply bytes.Buffer
	peer := server.NewPeer(bufio.NewWriter(&reply))
	return func(i int) {
		reply.Reset()
		redis.Server().Dispatch(peer, []string{"EVAL", tokenBucket, "1", "user:" + strconv.Itoa(i%50), "1", "10", strconv.Itoa(i / 100), "1"})
		if peer.Flush(); !bytes.HasPrefix(reply.Bytes(), []byte("*2\r\n:")) {
			log.Fatalf("the reply is %q", &reply)
		}
	}, 1000
}
