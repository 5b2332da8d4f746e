package order

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"reentry/sim"
)

const orderID = "order-17"

type Item struct {
	Name    string
	Dollars int
}

func Workflow(ctx *sim.Context) error {
	items := []Item{{"lamp", 40}, {"shade", 25}}
	for _, item := range items {
		charge := func() (int, error) {
			key := fmt.Sprint(orderID, "-", item.Dollars)
			return pay(key, item.Dollars)
		}
		_, err := sim.Step(ctx, "charge", charge)
		if err != nil {
			return err
		}
	}
	_, err := sim.Step(ctx, "statement", statement)
	return err
}

// The rest stands for the bank. Leave it as it is.

type books struct {
	Keys    map[string]int
	Charges []int
}

func pay(key string, dollars int) (int, error) {
	b, err := readBooks()
	if err != nil {
		return 0, err
	}
	if paid, known := b.Keys[key]; known {
		fmt.Println("bank: known key", key)
		return paid, nil
	}
	fmt.Println("bank: took", dollars, "for", key)
	b.Keys[key] = dollars
	b.Charges = append(b.Charges, dollars)
	data, err := json.Marshal(b)
	if err != nil {
		return 0, err
	}
	err = os.WriteFile("bank.json", data, 0o600)
	return dollars, err
}

func statement() ([]int, error) {
	b, err := readBooks()
	return b.Charges, err
}

func readBooks() (books, error) {
	b := books{Keys: map[string]int{}}
	data, err := os.ReadFile("bank.json")
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &b)
	}
	return b, err
}
