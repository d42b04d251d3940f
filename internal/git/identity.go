package git

import (
	"cmp"
	"context"
	"os"
)

// Person is who signs a review or an approval. It is a claim, and proves nothing.
type Person struct {
	Email  string `json:"email"`
	Name   string `json:"name,omitempty"`
	Host   string `json:"host"`
	Source string `json:"source"`
}

// Identity returns whom git takes the user in dir to be. What it does not know is "unknown".
func Identity(ctx context.Context, dir string) Person {
	setting := func(key string) string {
		if values, _ := run(ctx, dir, "config", "-z", "--get", key); len(values) > 0 {
			return values[0]
		}
		return ""
	}
	host, _ := os.Hostname()
	return Person{Email: cmp.Or(setting("user.email"), "unknown"), Name: setting("user.name"), Host: cmp.Or(host, "unknown"), Source: "local"}
}
