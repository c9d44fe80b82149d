// A program of another module's, which runs its argument as a task.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/rote/rote"
)

func main() {
	engine, err := rote.Open(context.Background(), rote.Options{AllowUnjailed: true})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	result, _ := engine.Run(context.Background(), os.Args[len(os.Args)-1], rote.RunOptions{})
	_ = json.NewEncoder(os.Stdout).Encode(result)
}
