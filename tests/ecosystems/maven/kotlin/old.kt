// With new.kt, the sources of the two jars here: kotlinc old.kt -d old.jar
package lib

open class Command(val name: String, help: String = "") {
    var level: Int = 0
    val title: String = ""
    val parts: List<Part> = listOf()
    fun main(args: Array<String>) {}
    fun run(times: Int, quiet: Boolean = false) {}
    fun grow(size: Int) {}
    fun hidden() {}
    fun inside() {}
    fun aged(count: Int) {}
    suspend fun load(block: suspend (Part) -> Unit) {}
    open fun describe(): String = ""
    fun Part.weigh(): Int = 0

    companion object {
        fun create(): Command = Command("")
        const val LIMIT = 1
    }
}

class Part {
    fun gone() {}
    fun kept() {}
}

object Registry {
    fun gone() {}
    fun kept() {}
}

enum class Mode { FAST, SLOW }

typealias Piece = Part

fun command(name: String = "", build: Command.() -> Unit): Command = Command(name)
fun Command.shout(): Part = Part()
fun Command.whisper(): Part = Part()
val Command.size: Int get() = 0

class Index(val first: Part) {
    fun find(key: String?): Part = first
}
