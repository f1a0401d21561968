(* The OCaml programs of the gc suite. It takes the arguments that guests/driver.c describes. *)

let mix hash value = ((hash * 31) + value) land 0xffffff

let numbers () =
  let state = ref 1 in
  fun bound ->
    state := ((!state * 1103515) + 12345) land 0x3fffffff;
    (!state lsr 6) mod bound

(* The library's balanced trees and hash tables. *)

module Ints = Map.Make (Int)

let maps () =
  let next = numbers () in
  let table = Hashtbl.create 16 in
  let map = ref Ints.empty in
  for i = 1 to 60_000 do
    map := Ints.add (next 20_000) i !map;
    if i mod 3 = 0 then map := Ints.remove (next 20_000) !map;
    let key = (next 100, next 100) in
    Hashtbl.replace table key (1 + Option.value (Hashtbl.find_opt table key) ~default:0)
  done;
  Ints.fold (fun key value hash -> mix (mix hash key) value) !map (Hashtbl.length table)

(* Formatting, splitting, sorting and joining. *)

let strings () =
  let next = numbers () in
  let text = Buffer.create 16 in
  for i = 1 to 15_000 do
    Printf.bprintf text "%s-%d " (String.init (3 + next 8) (fun _ -> Char.chr (97 + next 26))) i
  done;
  Buffer.contents text |> String.split_on_char ' '
  |> List.rev_map (fun word -> String.capitalize_ascii word ^ "!")
  |> List.sort String.compare |> String.concat ","
  |> String.fold_left (fun hash letter -> mix hash (Char.code letter)) 0

(* Symbolic derivatives, compiled to closures. Exceptions leave some of the evaluations early. *)

type term = Number of float | X | Sum of term * term | Product of term * term | Sine of term

let rec derive = function
  | Number _ -> Number 0.
  | X -> Number 1.
  | Sum (a, b) -> Sum (derive a, derive b)
  | Product (a, b) -> Sum (Product (derive a, b), Product (a, derive b))
  | Sine a -> Product (derive a, Sine (Sum (a, Number 1.5)))

let rec simplify = function
  | Sum (a, b) -> (
      match (simplify a, simplify b) with
      | Number 0., t | t, Number 0. -> t
      | a, b -> Sum (a, b))
  | Product (a, b) -> (
      match (simplify a, simplify b) with
      | Number 0., _ | _, Number 0. -> Number 0.
      | Number 1., t | t, Number 1. -> t
      | a, b -> Product (a, b))
  | Sine a -> Sine (simplify a)
  | t -> t

let rec compile = function
  | Number n -> fun _ -> n
  | X -> Fun.id
  | Sum (a, b) ->
      let a = compile a and b = compile b in
      fun x -> a x +. b x
  | Product (a, b) ->
      let a = compile a and b = compile b in
      fun x -> a x *. b x
  | Sine a ->
      let a = compile a in
      fun x ->
        let y = a x in
        if y > 9. then raise Exit else y -. (y *. y *. y /. 6.)

let terms () =
  let rec repeat n term = if n = 0 then term else repeat (n - 1) (simplify (derive term)) in
  let f = compile (repeat 7 (Product (Sine (Product (X, X)), Sum (X, Sine X)))) in
  Seq.init 40 (fun i -> float i /. 25.)
  |> Seq.map (fun x -> try int_of_float (Float.min (Float.abs (f x)) 1e6) with Exit -> 7)
  |> Seq.fold_left mix 0

(* Lists: the queens' problem, and a merge sort. *)

let lists () =
  let is_safe placed column =
    List.mapi (fun row other -> (row + 1, other)) placed
    |> List.for_all (fun (distance, other) -> other <> column && abs (other - column) <> distance)
  in
  let columns = List.init 9 Fun.id in
  let extend boards _ =
    List.concat_map
      (fun placed -> List.filter (is_safe placed) columns |> List.map (fun c -> c :: placed))
      boards
  in
  let next = numbers () in
  let sorted = List.stable_sort Int.compare (List.init 100_000 (fun _ -> next 1_000_000)) in
  List.fold_left mix (List.length (List.fold_left extend [ [] ] columns)) sorted

(* The driver. *)

let programs =
  [ ("ocaml_maps", maps); ("ocaml_strings", strings); ("ocaml_terms", terms); ("ocaml_lists", lists) ]

let measure name warmup_milliseconds count =
  let iterate = List.assoc name programs in
  let digest = iterate () in
  let again () = if iterate () <> digest then failwith "the answer changed" in
  let warm = Unix.gettimeofday () +. (float warmup_milliseconds /. 1e3) in
  while Unix.gettimeofday () < warm do
    again ()
  done;
  let start = Unix.gettimeofday () in
  for _ = 1 to count do
    again ()
  done;
  Printf.printf "%s %016x %.0f\n%!" name digest ((Unix.gettimeofday () -. start) *. 1e9)

let () =
  let rec each warmup = function
    | name :: count :: rest ->
        measure name warmup (int_of_string count);
        each warmup rest
    | _ -> ()
  in
  match List.tl (Array.to_list Sys.argv) with
  | [] -> List.iter (fun (name, _) -> print_endline name) programs
  | warmup :: rest -> each (int_of_string warmup) rest
