/* What the nRF52840 needs at start-up. */
#include "start.h"

#define CACHE REGISTER(0x4001E540)
#define APPROTECT_DISABLE REGISTER(0x40000558)
#define UICR_APPROTECT REGISTER(0x10001208)

enum { PORT_OPEN = 0x5A };

void board_prepare(void)
{
    CACHE = 1;
    /* From build code F on, the debug port locks at each reset unless the UICR and the firmware both leave it open. */
    if ((UICR_APPROTECT & 0xFF) == PORT_OPEN) {
        APPROTECT_DISABLE = PORT_OPEN;
    }
}
