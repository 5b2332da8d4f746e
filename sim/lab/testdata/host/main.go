// Command host is a child for JavaScript, and otherwise runs the file that it is given.
package main

import (
	"context"
	"log"
	"os"

	"reentry/sim/lab"
)

func main() {
	lab.Serve(lab.Registry{})
	program, err := lab.ReadProgram(os.Args[1])
	if err == nil {
		l := lab.Lab{Engine: os.DirFS(os.Args[2]), Home: os.Args[3]}
		_, err = l.Run(context.Background(), lab.Spec{Program: program, Dir: "."})
	}
	if err != nil {
		log.Fatal(err)
	}
}
