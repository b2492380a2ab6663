fn main() -> Result<(), sniff_codegen::Error> {
    sniff_codegen::compile("race.sniff")
}
