package lib

open class Command(val name: String) {
    val level: Int = 0
    val parts: List<Part> = listOf()
    fun run(times: Int, silent: Boolean = false) {}
    fun grow(size: Int, twice: Boolean = false) {}
    @Deprecated("No more", level = DeprecationLevel.HIDDEN) fun hidden() {}
    internal fun inside() {}
    @Deprecated("Too old", ReplaceWith("grow(count)")) fun aged(count: Int) {}
    suspend fun load(block: suspend (Part) -> Unit) {}

    companion object {
        const val LIMIT = 1
    }
}

class Part {
    fun kept() {}
}

object Registry {
    fun kept() {}
}

enum class Mode { FAST }

typealias Piece = Part

fun command(name: String = "", depth: Int = 0, build: Command.() -> Unit): Command = Command(name)
fun Command.main(args: Array<String>) {}
fun Command.whisper(): Part = Part()

class Index(val first: Part?) {
    fun find(key: String): Part? = first
}
